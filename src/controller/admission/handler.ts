import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { readText, TooLargeError } from '../../kube/body';
import { messageOf } from '../../kube/errors';
import { WatchLostError } from '../../kube/staleness';
import type { Context } from '../runtime/context';
import { type AdmissionRequest, type Answer, hold, parseReview, type Review, toReview, type Webhook } from './review';

/** Two copies of the largest object that etcd stores. */
export const MAX_REVIEW_BYTES = 3 * 2 ** 20;

class Rejection extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

const hash = (text: string): string => createHash('sha256').update(text).digest('hex');

const isSame = (a: string, b: string): boolean => timingSafeEqual(Buffer.from(hash(a)), Buffer.from(hash(b)));

async function readReview(request: IncomingMessage): Promise<Review> {
  try {
    if (Number(request.headers['content-length']) > MAX_REVIEW_BYTES) throw new TooLargeError(MAX_REVIEW_BYTES);
    return parseReview(await readText(request.iterator({ destroyOnReturn: false }), MAX_REVIEW_BYTES));
  } catch (error) {
    throw error instanceof TooLargeError
      ? new Rejection(413, error.message)
      : new Rejection(400, 'this is not an AdmissionReview');
  }
}

/** A gate lets through what it does not know to be protected, so it must not answer from a view that may be stale. */
async function askOrHold(webhook: Webhook, request: AdmissionRequest, response: ServerResponse): Promise<Answer> {
  try {
    return await webhook(request);
  } catch (error) {
    if (!(error instanceof WatchLostError)) throw error;
    // An API server keeps its connection, and would otherwise never try the other replica.
    response.setHeader('connection', 'close');
    return hold(`guest-drain holds this until it can watch ${error.message}`);
  }
}

/**
 * API servers show webhooks no client certificate unless they are specially configured, so the token in the path is
 * what tells them from anyone else who can reach the Service. A webhook that fails closed has its URL quoted to
 * users; those have only the token's hash, which is good for an answer and no more.
 */
export function createAdmissionHandler(
  webhooks: Record<string, Webhook>,
  token: () => string,
  { log, metrics }: Pick<Context, 'log' | 'metrics'>,
): RequestListener {
  const routes = new Map(Object.entries(webhooks));

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<object> {
    const [, given = '', name = ''] = request.url?.split('?')[0]?.split('/') ?? [];
    const webhook = routes.get(name);
    const isAuthentic = isSame(given, token());
    if (!webhook || !(isAuthentic || isSame(given, hash(token())))) throw new Rejection(404, 'not found');
    if (request.method !== 'POST') throw new Rejection(405, 'only POST is served');

    const stopTimer = metrics.admissions.startTimer({ webhook: name });
    try {
      const review = await readReview(request);
      const answer = await askOrHold(webhook, { ...review, isAuthentic }, response);
      stopTimer({ result: answer.allowed ? 'allowed' : 'refused' });
      return toReview(review, answer);
    } catch (error) {
      stopTimer({ result: 'error' });
      log.warn({ webhook: name, error: messageOf(error) }, 'could not answer an admission request');
      throw error;
    }
  }

  return (request, response) => {
    respond(request, response).then(
      (review) => response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(review)),
      (error: unknown) => {
        const { code, message } =
          error instanceof Rejection ? error : { code: 500, message: 'see the log of guest-drain' };
        response.writeHead(code, { 'content-type': 'text/plain', connection: 'close' }).end(message);
      },
    );
  };
}

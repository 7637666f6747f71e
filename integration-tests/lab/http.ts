import type { IncomingMessage, RequestListener } from 'node:http';
import { readText } from '../../src/kube/body';
import { ApiError, messageOf } from '../../src/kube/errors';

const MAX_BODY_BYTES = 4 * 2 ** 20;
const REASONS: Record<number, string> = {
  400: 'BadRequest',
  401: 'Unauthorized',
  403: 'Forbidden',
  404: 'NotFound',
  409: 'Conflict',
  429: 'TooManyRequests',
};

export interface Answer {
  code?: number;
  body?: unknown;
}

export const refusal = (code: number, message: string): ApiError => new ApiError(code, { message });

export const failure = (code: number, message: string): object => ({
  apiVersion: 'v1',
  kind: 'Status',
  status: 'Failure',
  reason: REASONS[code] ?? 'InternalError',
  code,
  message,
});

async function bodyOf(request: IncomingMessage): Promise<unknown> {
  try {
    return JSON.parse((await readText(request, MAX_BODY_BYTES)) || '{}');
  } catch (error) {
    throw refusal(400, messageOf(error));
  }
}

/** Serves JSON, and turns what the handler throws into a Kubernetes Status. */
export const serveJson =
  (handle: (path: string, body: unknown, request: IncomingMessage) => Promise<Answer>): RequestListener =>
  (request, response) => {
    void bodyOf(request)
      .then((body) => handle(request.url?.split('?')[0] ?? '', body, request))
      .catch((error: unknown): Answer => {
        const code = error instanceof ApiError ? error.code : 500;
        return { code, body: failure(code, messageOf(error)) };
      })
      .then(({ code = 200, body }) => {
        response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(body));
      });
  };

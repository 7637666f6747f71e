import { cut } from '../api/text';

export interface Status {
  code?: number;
  reason?: string;
  message?: string;
  details?: { causes?: { reason?: string; message?: string }[]; retryAfterSeconds?: number };
}

/** Another server chose this text, and it ends up in statuses and logs. */
const MAX_MESSAGE_LENGTH = 500;

/** An API server that cannot reach a webhook quotes its URL, and the path of ours is a secret. */
export const withoutWebhookPaths = (message: string): string =>
  message.includes('failed calling webhook') ? message.replace(/(https:\/\/[^/"\s]+)\/[^"\s]*/g, '$1') : message;

export class ApiError extends Error {
  constructor(
    readonly code: number,
    readonly status: Status,
    /** The header Retry-After, in seconds. */
    readonly retryAfter?: string,
  ) {
    const { message } = status;
    super(typeof message === 'string' ? withoutWebhookPaths(cut(message, MAX_MESSAGE_LENGTH)) : `HTTP ${code}`);
  }
}

/** The server has not acted on the request, so even a write may be sent again. */
export class UnsentError extends Error {}

export const hasCode = (error: unknown, ...codes: number[]): error is ApiError =>
  error instanceof ApiError && codes.includes(error.code);

/** For `.catch()`: the given codes are an acceptable outcome. */
export const ignoring =
  (...codes: number[]) =>
  (error: unknown): undefined => {
    if (!hasCode(error, ...codes)) throw error;
    return undefined;
  };

/** Another server chose the figure, and must not be able to put us to sleep for good. */
const MAX_RETRY_AFTER_MS = 60_000;

/** How long the server has asked us to stay away, or 0. */
export function retryAfterMs(error: unknown): number {
  if (!(error instanceof ApiError)) return 0;
  const seconds = Number(error.retryAfter ?? error.status.details?.retryAfterSeconds);
  return seconds > 0 ? Math.min(seconds * 1000, MAX_RETRY_AFTER_MS) : 0;
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError) return messageOf(error.errors[0]);
  if (error instanceof Error && error.name === 'AbortError' && error.cause) return messageOf(error.cause);
  if (error instanceof Error && error.name === 'TimeoutError') return 'the server did not answer in time';
  return error instanceof Error ? error.message : String(error);
}

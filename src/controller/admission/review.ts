import { z } from 'zod';

const request = z.object({
  uid: z.string().max(100),
  operation: z.string(),
  namespace: z.string().optional(),
  name: z.string().optional(),
  dryRun: z.boolean().optional(),
  userInfo: z.object({
    username: z.string(),
    uid: z.string().optional(),
    groups: z.array(z.string()).optional(),
    extra: z.record(z.string(), z.array(z.string())).optional(),
  }),
  // The API server has decoded these against the schema of the kind that each route is registered for.
  object: z.unknown().optional(),
  oldObject: z.unknown().optional(),
});

const review = z.object({ request });

export type Review = z.output<typeof request>;

export interface AdmissionRequest extends Review {
  /** It came with the secret that only API servers have. Any other may be answered, but must change nothing. */
  isAuthentic: boolean;
}

export const parseReview = (text: string): Review => review.parse(JSON.parse(text)).request;

export type Answer =
  | { allowed: true; warning?: string; patch?: object[] }
  | { allowed: false; code: 400 | 403 | 429; message: string; retryAfterSeconds?: number };

/** Every caller retries a 429. */
export const hold = (message: string): Answer => ({ allowed: false, code: 429, message });

export type Webhook = (request: AdmissionRequest) => Promise<Answer>;

const REASONS = { 400: 'BadRequest', 403: 'Forbidden', 429: 'TooManyRequests' } as const;

export function toReview({ uid }: Review, answer: Answer): object {
  const fields = answer.allowed
    ? {
        warnings: answer.warning ? [answer.warning] : undefined,
        ...(answer.patch && {
          patchType: 'JSONPatch',
          patch: Buffer.from(JSON.stringify(answer.patch)).toString('base64'),
        }),
      }
    : {
        status: {
          code: answer.code,
          reason: REASONS[answer.code],
          message: answer.message,
          details: answer.retryAfterSeconds ? { retryAfterSeconds: answer.retryAfterSeconds } : undefined,
        },
      };
  return {
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    response: { uid, allowed: answer.allowed, ...fields },
  };
}

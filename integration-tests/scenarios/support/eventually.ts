import { messageOf } from '../../../src/kube/errors';
import { until } from '../../lab/wait';

type Falsy = false | undefined | null | 0 | '';

/** Resolves with the first truthy answer. An error counts as "not yet", since servers may be restarting. */
export async function eventually<T>(what: string, look: () => T | Falsy | Promise<T | Falsy>, timeoutMs = 120_000) {
  let lastError = '';
  const attempt = async () => {
    try {
      return await look();
    } catch (error) {
      lastError = ` (last error: ${messageOf(error)})`;
      return undefined;
    }
  };
  return until<T>(() => what + lastError, attempt, { timeoutMs, intervalMs: 100 });
}

import { createContext, Script } from 'node:vm';

const sandbox = createContext();
const callWork = new Script('work()');

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Undefined if it had to be stopped. Only a script's timeout can interrupt synchronous code. */
function withTimeout<T>(ms: number, work: () => T): { result: T } | undefined {
  sandbox.work = work;
  try {
    return { result: callWork.runInContext(sandbox, { timeout: Math.ceil(ms) }) as T };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    return undefined;
  } finally {
    sandbox.work = undefined;
  }
}

/**
 * Gives up on `work` once it has used this much CPU. It may be interrupted and called again, so it must be pure.
 * Being able to interrupt costs a thread, so work that is known to be short is only measured.
 */
export function withCpuLimit<T>(
  limitMs: number,
  isShort: boolean,
  work: () => T,
): { spentMs: number; done?: { result: T } } {
  const startedAt = cpuMs();
  let done: { result: T } | undefined;
  let spentMs = 0;
  // The timeout goes by the clock, and a busy machine or a frozen process is no fault of the work.
  while (!done && spentMs < limitMs) {
    done = isShort ? { result: work() } : withTimeout(limitMs - spentMs, work);
    spentMs = cpuMs() - startedAt;
  }
  return { spentMs, done };
}

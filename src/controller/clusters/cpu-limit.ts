import { createContext, Script } from 'node:vm';

const sandbox = createContext();
const callWork = new Script('work()');

export function cpuMs(): number {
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
 * Being able to interrupt costs a thread, so work that is known to be short is just run.
 */
export function withCpuLimit<T>(limitMs: number, isShort: boolean, work: () => T): { result: T } | undefined {
  const startedAt = cpuMs();
  // The timeout goes by the clock, and a busy machine or a frozen process is no fault of the work.
  for (let spentMs = 0; spentMs < limitMs; spentMs = cpuMs() - startedAt) {
    const done = isShort ? { result: work() } : withTimeout(limitMs - spentMs, work);
    if (done) return done;
  }
  return undefined;
}

import pLimit from 'p-limit';
import { pause } from '../../kube/backoff';
import { cpuMs } from '../clusters/cpu-limit';

/** Of the event loop, for all previews together. The rest is for the gates, the Lease and real work. */
export const PREVIEW_SHARE = 1 / 6;
/** An unused share is saved up for this long, so that a lone preview is not slowed at all. */
const SAVING_MS = 1500;

/** Runs the previews' planning one piece at a time, with a rest in between. */
export class PreviewLane {
  private readonly inTurn = pLimit(1);
  private restUntil = -Infinity;

  /** `extraMs` is for what the work leads to, such as a write. Only the synchronous part of `work` holds the lane. */
  async run<T>(work: () => T, signal: AbortSignal, extraMs = 0): Promise<Awaited<T>> {
    const { result } = await this.inTurn(async () => {
      await pause(Math.max(0, this.restUntil - performance.now()), signal);
      const [turnAt, before] = [performance.now(), cpuMs()];
      try {
        return { result: work() };
      } finally {
        this.restUntil = Math.max(this.restUntil, turnAt - SAVING_MS) + (cpuMs() - before + extraMs) / PREVIEW_SHARE;
      }
    });
    return await result;
  }
}

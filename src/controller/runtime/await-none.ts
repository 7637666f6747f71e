import { setTimeout } from 'node:timers/promises';
import { WatchLostError } from '../../kube/staleness';

export const CHECK_MS = 100;

/** For uninstalling. `pending` names what is still awaited, and may push it along. */
export async function awaitNone(deadline: number, pending: () => string[] | Promise<string[]>): Promise<void> {
  async function look(): Promise<string[]> {
    try {
      return await pending();
    } catch (error) {
      if (error instanceof WatchLostError) return [`the list of ${error.message}`];
      throw error;
    }
  }
  for (let left = await look(); left.length > 0; left = await look()) {
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${left.join('; ')}. Run this again afterwards.`);
    await setTimeout(CHECK_MS);
  }
}

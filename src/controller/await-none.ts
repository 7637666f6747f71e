import { setTimeout } from 'node:timers/promises';

export const CHECK_MS = 100;

/** For uninstalling. `pending` names what is still awaited, and may push it along. */
export async function awaitNone(deadline: number, pending: () => string[] | Promise<string[]>): Promise<void> {
  for (let left = await pending(); left.length > 0; left = await pending()) {
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${left.join('; ')}. Run this again afterwards.`);
    await setTimeout(CHECK_MS);
  }
}

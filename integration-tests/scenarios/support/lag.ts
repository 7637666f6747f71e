import { setTimeout } from 'node:timers/promises';
import { parseLag } from '../../lab/product/watch-lag';

/**
 * Waits out WATCH_LAG, after setting up something that the product may rightly judge from its caches. Prefer a
 * condition, such as a preview that shows the change. This is for what shows nowhere, such as a follower's caches.
 */
export async function outlastLag() {
  if (process.env.WATCH_LAG) await setTimeout(parseLag(process.env.WATCH_LAG));
}

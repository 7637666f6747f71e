import { join, resolve } from 'node:path';
import { afterAll, beforeAll, beforeEach, inject } from 'vitest';
import { launchLab, stopLab } from '../../lab/launch';
import { occupantOf } from '../../lab/site';
import { Lab } from './lab';

export { budget, daemonSet, deployment, job, pod, statefulSet } from '../../lab/fixture/workloads';
export type { Job, TestCluster } from './cluster';
export { eventually } from './eventually';
export { outlastLag } from './lag';
export type { Lab, WorkerId } from './lab';
export type { Worker } from './worker';

/**
 * Gives a file's tests their worker's lab, or the running one that LAB_DIR names, reset before each test.
 * Files whose subject is not the platform's pods or volumes ask for `plain` guests, to keep the suite within its time.
 * `unprotected` leaves out the controller and its gates.
 */
export function useLab({ plain = false, unprotected = false } = {}) {
  const options = { plain: plain && !process.env.REALISTIC, unprotected };
  const lab = new Lab();
  const { root, runner } = inject('labs');
  const borrowed = process.env.LAB_DIR && resolve(process.env.LAB_DIR);
  const dir = borrowed || join(root, `worker-${process.env.VITEST_POOL_ID}`);

  async function start() {
    if (borrowed && !occupantOf(dir)) throw new Error(`LAB_DIR is ${dir}, and no lab is running there.`);
    if (!occupantOf(dir)) await launchLab(dir, ['--no-ui'], runner);
    lab.attach(dir);
  }

  beforeAll(start);
  afterAll(() => lab.detach());
  beforeEach(async ({ onTestFailed, task }) => {
    onTestFailed(async () => {
      const dump = await lab.dump();
      console.error(dump);
      // For scripts/test.ts, which repeats it where a CI system keeps it.
      Object.assign(task.meta, { dump });
    });
    await lab.reset(options).catch(async (error) => {
      if (borrowed) throw error;
      // Whatever the last test broke, it must not fail all that follow.
      console.warn(`Starting a new lab. ${error}`);
      await stopLab(dir);
      await start();
      await lab.reset(options);
    });
  }, 600_000);
  return lab;
}

import { expect } from 'vitest';
import { Events } from '../../../src/api/upstream/kubernetes';
import { GuestMaintenances } from '../../../src/api/ours/maintenance';
import type { KubeObject } from '../../../src/api/object';
import type { Lab, TestCluster, Worker } from '.';

export async function eventsOf(cluster: TestCluster, { metadata }: KubeObject) {
  const events = await cluster.list(Events, { fieldSelector: `involvedObject.uid=${metadata.uid}` });
  return events.filter(({ source }) => source?.component === 'guest-drain');
}

export const allMaintenances = (lab: Lab) => lab.management.list(GuestMaintenances);

/** The witness saw exactly these moves and no disrupted pod, and nothing of ours is left. */
export async function expectCleanRun(lab: Lab, moves: string[]) {
  await expect.poll(() => lab.leftovers()).toEqual([]);
  expect(lab.moves()).toEqual(moves);
  expect(lab.disrupted()).toEqual([]);
}

export const reasonsOf = (findings: { reason: string }[] = []) =>
  [...new Set(findings.map(({ reason }) => reason))].sort();

/** Waits until the worker's drain can go no further, because of a budget from `blockDrain`. */
export const isStuck = (worker: Worker) => worker.isBlockedBy('DisruptionBudgetUnsatisfiable');

/** Starts a restart that gets as far as a closed budget, and returns what lets it go on. */
export async function halfDrain(worker: Worker) {
  const lift = await worker.blockDrain();
  await worker.maintain({ action: 'Restart' });
  await isStuck(worker);
  return lift;
}

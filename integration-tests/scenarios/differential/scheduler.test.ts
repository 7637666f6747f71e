import { setMaxListeners } from 'node:events';
import { afterAll, beforeAll, expect, it } from 'vitest';
import type { Node, Pod } from '../../../src/api/upstream/kubernetes';
import { TenantCaches } from '../../../src/controller/clusters/tenant-caches';
import { isCordoned } from '../../../src/core/objects/nodes';
import { asOpen } from '../../../src/core/objects/cordon';
import { Layout } from '../../../src/core/placement/layout';
import { findMisfits } from '../../../src/core/placement/misfits';
import { RULES } from '../../../src/core/placement/rules';
import { seeds } from './dice';
import { RealScheduler } from './real-scheduler';
import { createCase, createClasses, DRAINED, removeCase } from './scheduling-cases';

let scheduler: RealScheduler;
beforeAll(async () => {
  scheduler = await RealScheduler.start();
  await createClasses(scheduler.client);
});
afterAll(() => scheduler?.stop());

/** The scheduler never sees a pod that names its node. */
const rules = RULES.filter(({ name }) => name !== 'fixed node name');
/** How often a rule applied and the scheduler took the pod, and how often that rule alone explains a refusal. */
const coverage = Object.fromEntries(
  [...rules.map(({ name }) => name), 'preemption'].map((name) => [name, { accepted: 0, refused: 0 }]),
);
let pairs = 0;

/** Through the controller's own caches, so that a field that they drop shows as a difference. */
async function readCluster() {
  const reading = new AbortController();
  setMaxListeners(0, reading.signal);
  const cluster = new TenantCaches(scheduler.client);
  await cluster.start(reading.signal);
  reading.abort();
  return cluster;
}

/** Asks as a preview does: the pod still runs on the drained node, which is not cordoned yet. */
function fitsAfterLeaving(pod: Pod, candidate: Node, cluster: TenantCaches) {
  const drained = cluster.nodes.get({ name: DRAINED })!;
  const leaving = { ...pod, spec: { ...pod.spec, nodeName: DRAINED } };
  cluster.nodes.set(asOpen(drained));
  cluster.pods.set(leaving);
  const fits = findMisfits([leaving], [candidate], cluster).size === 0;
  cluster.nodes.set(drained);
  cluster.pods.set(pod);
  return fits;
}

it.each(seeds('SCHEDULER_CASES', 5))('agrees with kube-scheduler on every pod and node (SEED=%i)', async (seed) => {
  await removeCase(scheduler.client);
  await createCase(scheduler.client, seed);
  const verdicts = await scheduler.verdicts();
  const cluster = await readCluster();
  const nodes = new Map(cluster.nodes.list().map((node) => [node.metadata.name, node]));

  const differences = [];
  for (const pod of cluster.podsOn('')) {
    const { fits, preempts, message } = verdicts.get(pod.metadata.uid)!;
    const layout = new Layout(cluster, nodes, [pod]);
    const filters = rules.flatMap(({ name, filterFor }) => {
      const passes = filterFor(pod, layout);
      return passes ? { name, passes } : [];
    });
    for (const [name, node] of nodes) {
      const broken = filters.filter(({ passes }) => !passes(node)).map(({ name }) => name);
      const real = { asItIs: fits.includes(name), placed: true, afterLeaving: true };
      const ours = { ...real, asItIs: broken.length === 0 };
      if (!isCordoned(node)) {
        real.placed = real.afterLeaving = real.asItIs || preempts.includes(name);
        ours.placed = findMisfits([pod], [node], cluster).size === 0;
        ours.afterLeaving = fitsAfterLeaving(pod, node, cluster);
        if (!real.asItIs && pod.spec.priority! > 0) coverage.preemption![real.placed ? 'accepted' : 'refused']++;
      }
      if (JSON.stringify(ours) !== JSON.stringify(real)) {
        differences.push({ node: name, real, ours, broken, message, pod: JSON.stringify(pod) });
      }
      pairs++;
      if (real.asItIs) for (const filter of filters) coverage[filter.name]!.accepted++;
      // A cordon always comes with its taint.
      else if (broken.length === 1 || broken.join() === 'cordon,taints') coverage[broken[0]!]!.refused++;
    }
  }
  expect(differences.slice(0, 3), `${differences.length} differences`).toEqual([]);
});

it('has seen each rule both accept and refuse', () => {
  if (process.env.SCHEDULER_CASES) console.log(`${pairs} pairs of pod and node:`, coverage);
  expect(Object.entries(coverage).filter(([, { accepted, refused }]) => !accepted || !refused)).toEqual([]);
});

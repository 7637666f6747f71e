import { expect, it } from 'vitest';
import { update } from '../testing/simulation';
import { emptyTenant } from '../testing/objects';
import { at, notReady, replicated } from '../testing/workloads';
import { displacedWorkloads, takeHeadcounts, unrecovered } from './workloads';

const CUSTOM = {
  ownerReferences: [{ apiVersion: 'example.com/v1', kind: 'Database', name: 'pg', uid: 'pg-uid', controller: true }],
};

/** Drains the node `n` of a workload, and returns what the recovery would wait for at any later time. */
function drained(options: object = {}) {
  const cluster = emptyTenant();
  const pods = replicated(cluster, 'web', ['n', 'm', 'o'], options);
  const leaving = cluster.podsOn('n');
  const displaced = { workloads: displacedWorkloads(leaving), headcounts: takeHeadcounts(leaving, cluster) };
  cluster.pods.delete(pods[0]!);
  const awaited = () =>
    unrecovered(displaced, at(10_000), cluster).map(
      ({ reason, object }) => `${reason} ${object?.kind} ${object?.name}`,
    );
  return { cluster, pods, awaited };
}

it.each([
  [{}, 'Deployment web'],
  [{ kind: 'StatefulSet' }, 'StatefulSet web'],
  [CUSTOM, 'Database pg'],
])('awaits a replacement that does not exist, and then one that is not Ready: %j', (options, workload) => {
  const { cluster, pods, awaited } = drained(options);
  expect(awaited()).toEqual([`WorkloadShort ${workload}`]);

  cluster.pods.set(pods[0]!);
  update(cluster.pods, pods[0]!, { ...notReady, metadata: { creationTimestamp: at(11_000) } });
  expect(awaited()).toEqual(['WorkloadsRecovering Pod web-0']);

  cluster.pods.set(pods[0]!);
  expect(awaited()).toEqual([]);
});

it('asks no more of a workload than it had before', () => {
  const { cluster, pods, awaited } = drained({ replicas: 5 });
  expect(awaited()).toHaveLength(1);
  cluster.pods.set(pods[0]!);
  expect(awaited()).toEqual([]);
});

it('does not wait for a workload that was scaled down or deleted, or for a job', () => {
  const scaled = drained();
  const [sets] = scaled.cluster.replicators;
  update(sets!, sets!.list()[0]!, { spec: { replicas: 2 } });
  expect(scaled.awaited()).toEqual([]);
  sets!.delete(sets!.list()[0]!);
  expect(scaled.awaited()).toEqual([]);
  expect(drained({ ...CUSTOM, spec: { restartPolicy: 'Never' } }).awaited()).toEqual([]);
});

it("follows a Deployment's replicas into its next ReplicaSet", () => {
  const { cluster, awaited } = drained();
  const [sets] = cluster.replicators;
  update(sets!, sets!.list()[0]!, { spec: { replicas: 2 } });
  replicated(cluster, 'web-v2', [], { deployment: 'web', replicas: 1, failure: 'denied' });
  expect(awaited()).toEqual(['WorkloadShort Deployment web']);
});

it('awaits an old pod that went down with a forced VM, and not one that was broken before', () => {
  const { cluster, pods, awaited } = drained();
  const unreadySince = (ms: number) => ({
    status: { conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: at(ms) }] },
  });
  cluster.pods.set(pods[0]!);
  update(cluster.pods, pods[0]!, unreadySince(12_000));
  update(cluster.pods, pods[1]!, unreadySince(0));
  expect(awaited()).toEqual(['WorkloadsRecovering Pod web-0']);
});

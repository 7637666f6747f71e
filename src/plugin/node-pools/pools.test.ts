import { expect, test } from 'vitest';
import { holds, meta, NOW, tenant } from '../../core/pools/testing/objects';
import { movesOf } from './move/moves';
import { desiredNodesOf, healthOf, poolsOf } from './pools';
import { nodePool, vmPool } from './testing/site';

const shop = tenant('Agent');
const only = (pool, report?) => poolsOf(shop, [pool], [], report ? [{ name: 'metal', nodes: [], ...report }] : [])[0];
const refused = (type) => ({ conditions: [{ type, status: 'False' }] });

test.each([
  ['Ready', {}, { replicas: 2 }],
  ['Scaling', {}, { replicas: 1 }],
  ['Scaling', {}, {}, { readyNodes: 2, totalNodes: 3 }],
  ['Empty', { replicas: 0 }, {}],
  ['NotReady', {}, {}, { readyNodes: 1, totalNodes: 2, nodes: [{ state: 'NotReady' }] }],
  ['Updating', {}, { replicas: 2, conditions: holds('UpdatingVersion') }],
  ['Scaling', {}, { version: undefined, conditions: holds('UpdatingVersion') }],
  ['Degraded', {}, refused('ValidReleaseImage')],
  ['Scaling', {}, refused('ValidGeneratedPayload')],
  ['Paused', { pausedUntil: 'true' }, {}],
  ['Unmanaged', { platform: { type: 'None' } }, {}],
  ['Stuck', { platform: { type: 'KubeVirt' } }, {}],
])('a pool of two is %s with %j and %j', (health, spec, status, report = undefined) => {
  expect(healthOf(only(nodePool('metal', 'Agent', { replicas: 2, ...spec }, status), report), NOW)).toBe(health);
});

test("an autoscaled pool wants as many nodes as it has Machines, within the autoscaler's limits", () => {
  const pool = nodePool('metal', 'Agent', { replicas: undefined, autoScaling: { min: 2, max: 4 } });
  expect([0, 3, 9].map((totalNodes) => desiredNodesOf(only(pool, { totalNodes })))).toEqual([2, 3, 4]);
});

test("rows leave out dry runs and other tenants' pools, and never pair a HybridNodePool with a mere namesake", () => {
  const [hybrid] = vmPool(1);
  const preview = { ...hybrid, metadata: meta('preview-x'), spec: { ...hybrid.spec, dryRun: true } };
  const namesake = { ...nodePool('vms', 'Agent'), metadata: meta('vms', 'clusters', { uid: 'other' }) };
  const pools = poolsOf(shop, [namesake, nodePool('theirs', 'Agent', { clusterName: 'bank' })], [hybrid, preview], []);
  expect(pools.map((pool) => [pool.nodePool, pool.hybrid])).toEqual([
    [namesake, undefined],
    [undefined, hybrid],
  ]);
});

test('a mixed pool is not called stuck just because its HybridNodePool cannot be read', () => {
  expect(poolsOf(tenant('KubeVirt'), [vmPool(1)[1]], [], [])[0].isMismatched).toBe(false);
});

test('a move belongs to the tenant by its status, or until it has one by its pools', () => {
  const move = (name, spec, owner?) => ({ metadata: meta(name), spec, status: owner && { tenant: owner } });
  const moves = [
    move('new', { from: 'metal' }),
    move('old', { from: 'gone' }, 'shop'),
    move('theirs', { to: 'metal' }, 'bank'),
    move('preview', { from: 'metal', dryRun: true }, 'shop'),
  ];
  const mine = movesOf(shop, [only(nodePool('metal', 'Agent'))], moves);
  expect(mine.map(({ metadata }) => metadata.name)).toEqual(['new', 'old']);
});

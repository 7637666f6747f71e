import { expect, test } from 'vitest';
import { NODE_POOL_KEY } from '../../api/upstream/hypershift';
import { reportStatus } from './report';
import { agent, machine, meta, nodePool, NOW, tenant } from './testing/objects';

function report(machines, agents, now = NOW) {
  for (const { metadata } of machines) metadata.annotations = { [NODE_POOL_KEY]: 'clusters/metal' };
  const pools = {
    nodePoolsOf: () => [nodePool('metal', 'Agent')],
    hybridPools: { get: () => undefined },
    agents: { get: () => undefined },
    agentsIn: () => agents,
  };
  const snapshot = { pools, management: { machinesIn: () => machines }, chart: { virtualMachines: {} }, now };
  return reportStatus({ metadata: meta('shop') }, tenant('Agent'), snapshot);
}

test('of a native pool that has outgrown the free servers, only the Machines without one have stalled', () => {
  const { pools, conditions } = report(
    [machine('a'), machine('b'), machine('c')],
    [agent('taken', {}, 'a'), agent('free')],
  );
  expect(pools[0].nodes.map(({ stall }) => stall?.reason)).toEqual([undefined, undefined, 'NoFreeServer']);
  expect(pools[0].nodes.map(({ server }) => server?.name)).toEqual(['taken', undefined, undefined]);
  expect(pools[0].freeServers).toBe(1);
  expect(conditions).toContainEqual(
    expect.objectContaining({ type: 'Stalled', status: 'True', reason: 'NoFreeServer' }),
  );
});

test("a native pool's drain shows Cluster API's words at once, and is a stall after five minutes", () => {
  const leaving = machine('a', 'agent://a', 'a');
  const [since, message] = ['2026-03-01T12:00:00Z', "Pod shop/db-0: it would violate the pod's disruption budget"];
  leaving.metadata.deletionTimestamp = since;
  leaving.status.conditions = [{ type: 'DrainingSucceeded', status: 'False', message }];
  const after = (minutes) => report([leaving], [], NOW + minutes * 60_000).pools[0].nodes[0];
  expect(after(4)).toMatchObject({ drain: { since, message }, stall: undefined });
  expect(after(5).stall).toMatchObject({ reason: 'DrainBlocked', detail: message });
});

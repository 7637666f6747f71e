import { expect, test } from 'vitest';
import { UNINITIALIZED_TAINT } from '../../api/upstream/agents';
import { needsGuest, planServerMembers } from './server-members';
import { agent, machine, meta, nodePool, NOW, serverPool } from './testing/objects';

const node = (name, providerID, tainted) => ({
  metadata: meta(name),
  spec: { providerID, taints: tainted ? [{ key: UNINITIALIZED_TAINT, effect: 'NoSchedule' }] : [] },
});
const joined = {
  pool: serverPool(),
  machines: [machine('m1', 'agent://a1', 'server-1')],
  agents: [agent('a1', {}, 'm1')],
};

test("only the pool's own servers lose the cloud taint", () => {
  const nodes = [
    node('server-1', 'agent://a1', true),
    node('server-2', 'agent://a2', true),
    node('worker', 'kubevirt://worker', true),
    node('nameless', undefined, true),
  ];
  const plan = planServerMembers({ ...joined, machines: [...joined.machines, machine('m2')], nodes }, NOW);
  expect(plan.initialize).toEqual([nodes[0]]);
  expect(plan.members[0].stage).toBe('Initializing');
});

test("the cloud taint stays until the pool's own taint is there", () => {
  const taints = [{ key: 'metal', effect: 'NoSchedule' }];
  const state = {
    ...joined,
    nodePool: nodePool('servers', 'Agent', { taints }),
    nodes: [node('server-1', 'agent://a1', true)],
  };
  expect(planServerMembers(state, NOW).initialize).toEqual([]);
  state.nodes[0].spec.taints.push(...taints);
  expect(planServerMembers(state, NOW).initialize).toEqual(state.nodes);
});

test('a settled server needs no connection until its health changes', () => {
  expect(needsGuest(joined.pool, joined.machines)).toBe(true);
  const { members } = planServerMembers({ ...joined, nodes: [node('server-1', 'agent://a1', false)] }, NOW);
  const pool = { ...joined.pool, status: { members } };
  expect(needsGuest(pool, joined.machines)).toBe(false);
  expect(planServerMembers({ ...joined, pool }, NOW).members).toEqual(members);

  const returned = structuredClone(joined.machines[0]);
  returned.status.conditions[0].lastTransitionTime = '2026-03-01T13:00:00Z';
  expect(needsGuest(pool, [returned])).toBe(true);
});

test('Machines beyond the free servers say so', () => {
  const { members } = planServerMembers(
    { pool: serverPool(), machines: [machine('m1'), machine('m2')], agents: [agent('a')] },
    NOW,
  );
  expect(members.map(({ stall }) => stall?.reason)).toEqual([undefined, 'NoFreeServer']);
});

import { expect, it } from 'vitest';
import { conditionOf } from '../../api/object';
import { DRAIN_CONDITION, POSTPONE_ANNOTATION } from '../../api/ours/labels';
import { Model, type ModelOptions } from '../testing/model';
import { update } from '../testing/simulation';
import { node } from '../testing/objects';
import { at, guard, replicated } from '../testing/workloads';

function requested(policy: ModelOptions['policy'], options: ModelOptions = {}) {
  const model = new Model({ policy, ...options });
  model.request('m', { virtualMachineName: 'w1' });
  return { model, status: () => model.maintenance('m').status! };
}

const marksOn = (model: Model) =>
  JSON.stringify([model.guest('w1'), model.management.machines.list()]).match(/guestdrain\.io\/[\w-]+|GuestDrain\w+/g);

it('counts the lead from when the tenant could be told', () => {
  const { model, status } = requested({ notice: { lead: '10s' } });
  model.reachable = false;
  model.run(20);
  model.reachable = true;
  model.run(40);
  expect([status().phaseTimes?.Draining, status().phase, marksOn(model)]).toEqual([at(30_000), 'Succeeded', null]);
});

it('gives no notice for a migration that drains nothing', () => {
  const { model, status } = requested(
    { notice: { lead: '1h' }, drainBeforeMigration: 'OnlyIfUnsafe' },
    { network: 'OVNKubernetes' },
  );
  model.run(10);
  expect([status().phase, marksOn(model)]).toEqual(['Succeeded', null]);
});

it('lets a younger request pass one that is postponed, and withdraws all of it on cancelling', () => {
  const { model, status } = requested({ notice: { maxPostpone: '1h' } });
  update(model.tenant.nodes, model.guest('w1'), { metadata: { annotations: { [POSTPONE_ANNOTATION]: at(600_000) } } });
  model.run(1);
  model.request('next', { virtualMachineName: 'w2' });
  model.run(20);
  expect([status().blockers, model.ledger]).toMatchObject([[{ reason: 'Postponed' }], [{ vm: 'w2' }]]);
  model.cancel(model.maintenance('m'));
  model.run(3);
  expect([status().phase, marksOn(model)]).toEqual(['Cancelled', null]);
});

it.each(['Draining', 'Recovering'])('refuses a postponement that comes while %s, once', (phase) => {
  const { model, status } = requested({ notice: { maxPostpone: '1h' } });
  model.runUntil('m', phase);
  model.tenant.nodes.set(model.guest('w1') ?? node('w1', { providerID: 'kubevirt://w1' }));
  update(model.tenant.nodes, model.guest('w1'), { metadata: { annotations: { [POSTPONE_ANNOTATION]: at(600_000) } } });
  model.run(20);
  expect([status().phase, marksOn(model)]).toEqual(['Succeeded', null]);
  expect(model.events).toMatchObject([{ message: expect.stringContaining('too late') }]);
});

it('names the blocking pod and what the deadline brings on the Node, and nothing outside the tenant', () => {
  const { model, status } = requested({ drain: { timeout: '1h', onTimeout: 'Force' } });
  replicated(model.tenant, 'till', ['w1']);
  replicated(model.tenant, 'tied', ['w1'], { spec: { nodeSelector: { 'kubernetes.io/hostname': 'w1' } } });
  guard(model.tenant, 'till', 1);
  // The model's evictions know nothing of this budget.
  model.evict = () => undefined;
  model.run(1);
  for (const { metadata } of model.management.nodes.list())
    model.management.nodes.set(node(metadata.name, { unschedulable: true }));
  model.run(4);
  expect(status().blockers!.map(({ reason }) => reason)).toEqual(['DisruptionBudgetUnsatisfiable', 'NoRoom']);
  const { message } = conditionOf(model.guest('w1'), DRAIN_CONDITION)!;
  expect(message).toMatch(
    /^The drain waits for app\/till-0\. .* At the deadline, 2026-01-01T01:00:00.000Z, the drain is forced/,
  );
  expect(message).not.toMatch(/host|clusters/);
  model.cancel(model.maintenance('m'));
  model.run(4);
  expect(marksOn(model)).toBeNull();
});

it('gives notice after all when that migration fails, and the guest has to be drained', () => {
  const policy = { notice: { lead: '20s' }, drainBeforeMigration: 'OnlyIfUnsafe', migrationAttempts: 1 } as const;
  const { model, status } = requested(policy, { network: 'OVNKubernetes' });
  model.migrationsFail = true;
  model.run(15);
  expect([status().blockers, model.evicted(), model.guest('w1').spec?.unschedulable]).toMatchObject([
    [{ reason: 'NoticePeriod' }],
    [],
    undefined,
  ]);
  model.run(30);
  expect([status().phase, marksOn(model)]).toEqual(['Succeeded', null]);
});

it('states a force as one, also where the VM migrates and no pod is cut short', () => {
  const { model } = requested({ notice: { lead: '1h' } }, { network: 'OVNKubernetes' });
  model.run(2);
  update(model.management.guestMaintenances, model.maintenance('m'), { spec: { force: { reason: 'now' } } });
  model.run(10);
  expect(model.events.filter(({ reason }) => reason === 'GuestDrainForced')).toMatchObject([
    { message: expect.stringContaining('No pod is cut short') },
  ]);
});

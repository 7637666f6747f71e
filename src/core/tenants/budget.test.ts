import { expect, it } from 'vitest';
import { Model } from '../testing/model';
import { node } from '../testing/objects';

it.each([
  ['dead and has no Machine', 'stray', 'Unknown', 1, [['NodeWithoutMachine', false]]],
  ['still joining', 'new', 'False', 1, [['TenantBudgetFull', true]]],
  ['dead and has a Machine', 'w2', 'Unknown', 1, [['TenantBudgetFull', true]]],
  ['dead and has no Machine, with a slot to spare', 'stray', 'Unknown', 2, []],
])('says whether waiting helps when a Node is %s', (_case, name, ready, maxUnavailable, expected) => {
  const model = new Model({ policy: { maxUnavailable } });
  model.tenant.nodes.set(node(name, { ready }));
  model.request('m', { virtualMachineName: 'w1' });
  model.pass();
  const { blockers = [] } = model.maintenance('m').status!;
  expect(blockers.map(({ reason, selfResolving }) => [reason, selfResolving])).toEqual(expected);
});

it('calls no Node abandoned while a Machine has yet to be paired with one', () => {
  const model = new Model();
  const [sibling] = model.management.machines.list();
  const metadata = { ...sibling!.metadata, name: 'joining', uid: 'joining' };
  model.management.machines.set({ metadata, spec: { ...sibling!.spec, providerID: undefined } });
  model.tenant.nodes.set(node('new', { ready: 'Unknown' }));
  model.request('m', { virtualMachineName: 'w1' });
  model.pass();
  expect(model.maintenance('m').status!.blockers).toMatchObject([{ reason: 'TenantBudgetFull', selfResolving: true }]);
});

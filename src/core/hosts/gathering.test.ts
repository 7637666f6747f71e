import { expect, it } from 'vitest';
import { Model } from '../testing/model';
import { update } from '../testing/simulation';
import { replicated } from '../testing/workloads';

function warningsFor(arrange: (model: Model) => void) {
  const model = new Model();
  replicated(model.tenant, 'api', ['w1', 'w2', 'w3']);
  replicated(model.tenant, 'lone', ['w1']);
  replicated(model.tenant, 'elsewhere', ['w2', 'w3']);
  arrange(model);
  const status = model.maintainHost('host-1', true);
  model.pass();
  return status().warnings!.map(({ reason, object, detail }) => `${reason} ${object?.name} ${detail}`);
}

function leaveHost3(model: Model) {
  update(model.management.vmis, model.vmi('w3'), { status: { nodeName: 'host-2' } });
  update(model.management.pods, model.launcher('w3'), { spec: { nodeName: 'host-2' } });
}

const changeHost3 = (model: Model, patch: object) =>
  update(model.management.nodes, model.management.nodes.get({ name: 'host-3' })!, patch);

it('says nothing while the guests that stay are on two hosts', () => {
  expect(warningsFor(() => undefined)).toEqual([]);
});

it('names the workloads whose replicas all go to guests on one host', () => {
  expect(warningsFor(leaveHost3)).toEqual(['ReplicasShareHost api host-2']);
});

it.each([
  ['closed', { spec: { unschedulable: true } }],
  ['too small', { status: { allocatable: { memory: '1Gi' } } }],
])('names the tenant if the only other host is %s', (_, patch) => {
  const arrange = (model: Model) => (leaveHost3(model), changeHost3(model, patch));
  expect(warningsFor(arrange)).toEqual(['GuestsShareHost shop host-2']);
});

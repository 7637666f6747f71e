import { expect, it } from 'vitest';
import { Model } from '../testing/model';
import { guard, replicated } from '../testing/workloads';

/** w1 has been forced down, and the tenant does not show it yet. */
function drainBesideAForcedGuest(nodes: string[], minAvailable?: number) {
  const model = new Model({ policy: { maxUnavailable: 2 } });
  for (const one of model.tenant.pods.list()) model.tenant.pods.delete(one);
  replicated(model.tenant, 'web', nodes);
  if (minAvailable) guard(model.tenant, 'web', minAvailable);
  model.request('forced', { virtualMachineName: 'w1', action: 'Restart', force: { reason: 'Now' } });
  while (model.ledger.length === 0) model.pass();
  model.request('next', { virtualMachineName: 'w2' });
  model.pass();
  return [model.evicted(), model.maintenance('next').status?.blockers?.map(({ reason }) => reason)];
}

it('spends no allowance that a budget has only through a pod on a VM that is down', () => {
  expect(drainBesideAForcedGuest(['w1', 'w2'], 1)).toEqual([[], ['DisruptionBudgetClosed']]);
});

it('spends the allowance that is left without that pod', () => {
  expect(drainBesideAForcedGuest(['w1', 'w2', 'w3'], 1)).toEqual([['web-1'], []]);
});

it('keeps the last replica that really is Ready', () => {
  expect(drainBesideAForcedGuest(['w1', 'w2'])).toEqual([[], ['LastReadyReplica']]);
});

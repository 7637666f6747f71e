import { expect, test } from 'vitest';
import { ruleInstanceDeletion } from '../gates/rulings';
import { Model } from '../testing/model';
import { update } from '../testing/simulation';
import { effectOfEnding, standingCauseOf } from './ending';

const halt = (model: Model) => update(model.management.vms, model.vm('w1'), { spec: { runStrategy: 'Halted' } });

function held(action: 'Stop' | 'DrainOnly') {
  const model = new Model();
  model.request('m', { virtualMachineName: 'w1', action });
  model.runUntil('m', 'Held');
  return model;
}

/** What was said of ending it, and whether the VM runs once that has been done. */
function end(model: Model, name: string) {
  model.run(5);
  const effect = effectOfEnding(model.maintenance(name), model.vm('w1'));
  update(model.management.guestMaintenances, model.maintenance(name), { spec: { ended: true } });
  model.run();
  return [effect, model.vmi('w1')?.status?.phase === 'Running'];
}

test('a hold that was asked for gives the VM back', () => {
  expect(end(held('Stop'), 'm')).toEqual(['Starts', true]);
  expect(end(held('DrainOnly'), 'm')).toEqual(['GuestReopens', true]);
});

test("its owner's stop stands while the guest drains, and outlasts the hold", () => {
  const model = new Model();
  halt(model);
  model.start(ruleInstanceDeletion(model.vmi('w1'), 'virt-controller', model.snapshot).start);
  model.runUntil('gated-0', 'Draining');
  expect(standingCauseOf(model.maintenance('gated-0'))).toBe('VMStop');
  model.runUntil('gated-0', 'Held');
  expect(standingCauseOf(model.maintenance('gated-0'))).toBeUndefined();
  expect(end(model, 'gated-0')).toEqual(['StaysStopped', false]);
});

test('so does a stop that comes during a hold', () => {
  const model = held('Stop');
  halt(model);
  expect(end(model, 'm')).toEqual(['StaysStopped', false]);
});

test("a stop that comes during a request's drain would start another", () => {
  const model = new Model();
  model.request('m', { virtualMachineName: 'w1', action: 'Restart' });
  model.runUntil('m', 'Draining');
  expect(standingCauseOf(model.maintenance('m'))).toBeUndefined();
  halt(model);
  model.pass();
  expect(standingCauseOf(model.maintenance('m'))).toBe('VMStop');
});

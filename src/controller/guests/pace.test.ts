import { describe, expect, it } from 'vitest';
import { Model } from '../../core/testing/model';
import { UNHURRIED_MS } from '../loop';
import { Pacer } from './pace';

const pacer = new Pacer();

function draining() {
  const model = new Model();
  model.request('restart', { virtualMachineName: 'w1' });
  model.pass();
  model.pass();
  const seen = model.maintenance('restart');
  expect(seen.status).toMatchObject({ phase: 'Draining', pods: { remaining: 2 } });
  return { seen, status: seen.status!, now: model.now };
}

describe('pacing status writes', () => {
  it('holds back a count of pods, for a bounded time', () => {
    const { seen, status, now } = draining();
    const counted = { ...status, pods: { total: 2, remaining: 1 }, message: 'One left.' };
    expect(pacer.postponement(seen, counted, now)).toBe(now + UNHURRIED_MS);
    expect(pacer.postponement(seen, counted, now + UNHURRIED_MS - 1)).toBe(now + UNHURRIED_MS);
    expect(pacer.postponement(seen, counted, now + UNHURRIED_MS)).toBeUndefined();
  });

  it('never holds back what a step or a gate depends on', () => {
    const { seen, status, now } = draining();
    const changes = [
      { phase: 'Moving' },
      { prior: { ...status.prior, runStrategy: 'Always' } },
      { outcome: { reason: 'RequestDeleted' } },
      { conditions: [{ type: 'Drained', status: 'True' }] },
    ];
    for (const change of changes) expect(pacer.postponement(seen, { ...status, ...change }, now)).toBeUndefined();
  });
});

import { describe, expect, it } from 'vitest';
import { guestEssentials } from '../../core/guests/essentials';
import { hostEssentials } from '../../core/hosts/essentials';
import { Model } from '../../core/testing/model';
import { postponement, PROGRESS_MS } from './status-throttle';

const waiting = { reason: 'VolumeAttached', selfResolving: true };
const stuck = { reason: 'DeadlineExceeded', selfResolving: false };

/** Whether a change to a status that has just been written must wait. */
const waits = (essentials, status, change) =>
  postponement({ status }, { ...status, ...change }, essentials, 0) !== undefined;

function statusWhen(phase: string) {
  const model = new Model();
  model.request('move', { virtualMachineName: 'w1', action: 'LiveMigrate' });
  model.runUntil('move', phase);
  return model.maintenance('move').status!;
}

describe("a guest's status", () => {
  it('holds back mere progress, for a bounded time', () => {
    const seen = { status: statusWhen('Draining') };
    const counted = { ...seen.status, pods: { total: 2, remaining: 1 }, message: 'One left.', blockers: [waiting] };
    const at = (now: number) => postponement(seen, counted, guestEssentials, now);
    expect([at(0), at(PROGRESS_MS - 1), at(PROGRESS_MS)]).toEqual([PROGRESS_MS, PROGRESS_MS, undefined]);
  });

  it('never holds back what a step, a gate or a person depends on', () => {
    const status = statusWhen('Draining');
    const changes = [
      { phase: 'Moving' },
      { prior: { ...status.prior, runStrategy: 'Always' } },
      { outcome: { reason: 'RequestDeleted' } },
      { conditions: [{ type: 'Drained', status: 'True' }] },
      { blockers: [stuck] },
    ];
    for (const change of changes) expect(waits(guestEssentials, status, change), JSON.stringify(change)).toBe(false);
  });

  it("stores at once a migration's name, that it exists and how it ended, but not the stages between", () => {
    const status = statusWhen('Moving');
    const between = (before: object, after: object) =>
      waits(guestEssentials, { ...status, migrations: [before] }, { migrations: [after] });
    expect(between({ name: 'a', phase: 'Pending' }, { name: 'a', phase: 'Running' })).toBe(true);
    expect(between({ name: 'a', phase: 'Pending' }, { name: 'b', phase: 'Pending' })).toBe(false);
    expect(between({ name: 'a' }, { name: 'a', phase: 'Pending' })).toBe(false);
    expect(between({ name: 'a', phase: 'Running' }, { name: 'a', phase: 'Failed' })).toBe(false);
  });

  it('stores at once why it is queued, which decides whether others may pass', () => {
    expect(waits(guestEssentials, { phase: 'Queued', blockers: [] }, { blockers: [waiting] })).toBe(false);
  });
});

describe("a host's status", () => {
  const row = { virtualMachine: 'w1', phase: 'Draining', maintenance: 'w1-1' };
  const status = { phase: 'Running', guests: [row], conditions: [{ type: 'SafeToPowerOff', status: 'True' }] };

  it("holds back its guests' progress", () => {
    const change = { drainProgress: 50, guests: [{ ...row, phase: 'Moving' }], blockers: [waiting] };
    expect(waits(hostEssentials, status, change)).toBe(true);
  });

  it('never holds back that the host is no longer safe, a new operation, or a call for help', () => {
    const changes = [
      { conditions: [{ type: 'SafeToPowerOff', status: 'False' }] },
      { guests: [row, { virtualMachine: 'w2', maintenance: 'w2-1' }] },
      { blockers: [stuck] },
      { phase: 'Succeeded' },
    ];
    for (const change of changes) expect(waits(hostEssentials, status, change), JSON.stringify(change)).toBe(false);
  });
});

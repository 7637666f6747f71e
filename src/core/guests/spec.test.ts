// What the fields of a GuestMaintenance's spec do, beyond its action.

import { describe, expect, it } from 'vitest';
import { rulePodRemoval } from '../gates/rulings';
import { Model } from '../testing/model';
import { update } from '../testing/simulation';
import { T0 } from '../testing/objects';
import { at } from '../testing/workloads';

const SAFE = { network: 'OVNKubernetes' };
const BLOCKED = { minAvailable: 3 };

function ask(spec: object, options = {}, annotations = {}) {
  const model = new Model(options);
  model.request('m', { virtualMachineName: 'w1', ...spec }, annotations);
  const change = (patch: object) => update(model.management.guestMaintenances, model.maintenance('m'), patch);
  return { model, change, status: () => model.maintenance('m').status! };
}

describe('ended', () => {
  it('cancels a drain, and the record says who did that', () => {
    const { model, change, status } = ask({}, BLOCKED);
    model.run(3);
    change({ metadata: { annotations: { 'guestdrain.io/ended-by': 'anna' } }, spec: { ended: true } });
    model.run(3);
    expect(status()).toMatchObject({
      phase: 'Cancelled',
      outcome: { reason: 'RequestEnded' },
      endedBy: 'anna',
      endedAt: at(3000),
    });
    expect([model.guest('w1').spec?.unschedulable, model.ledger]).toEqual([undefined, []]);
  });

  it('brings back a VM that is held stopped', () => {
    const { model, change, status } = ask({ action: 'Stop' });
    model.runUntil('m', 'Held');
    change({ spec: { ended: true } });
    model.run(10);
    expect([status().phase, model.vm('w1').spec.runStrategy]).toEqual(['Succeeded', 'Always']);
  });
});

describe('force', () => {
  const forced = (spec: object, options: object) =>
    ask({ force: { reason: 'fire' }, ...spec }, { ...BLOCKED, ...options }, { 'guestdrain.io/forced-by': 'ben' });

  it('leads the message of the record', () => {
    const { model, status } = forced({}, {});
    model.run(15);
    expect(status().message).toBe('Forced by ben: 2 pods cut short. The guest is back.');
  });

  it('cuts nothing short if the VM migrates safely', () => {
    const { model, status } = forced({}, SAFE);
    model.run(15);
    expect(status()).toMatchObject({ phase: 'Succeeded', forced: { by: 'ben', podCount: 0, pods: [] } });
  });

  it('counts the pods after all if the VM restarts instead', () => {
    const { model, status } = forced({}, SAFE);
    model.migrationsFail = true;
    model.run(30);
    expect(status()).toMatchObject({ treatment: { action: 'Restart' }, forced: { podCount: 2 } });
  });

  it('counts the pods after all if the VM dies while it migrates', () => {
    const { model, status } = forced({}, SAFE);
    model.runUntil('m', 'Moving');
    update(model.management.vmis, model.vmi('w1'), { status: { phase: 'Failed' } });
    model.pass();
    expect(status().forced).toMatchObject({ podCount: 2 });
  });

  it('does nothing to DrainOnly but warn', () => {
    const { model, status } = forced({ action: 'DrainOnly' }, {});
    model.run(5);
    expect([status().phase, status().forced]).toEqual(['Draining', undefined]);
    expect(status().message).toContain('Warning: Force does nothing with the action DrainOnly');
  });
});

it("extendBy moves the deadline, and with it the policy's force", () => {
  const { model, change, status } = ask({}, { ...BLOCKED, policy: { drain: { timeout: '10s', onTimeout: 'Force' } } });
  model.run(5);
  change({ spec: { extendBy: ' 1M 30s' } });
  model.run(90);
  expect([status().deadline, model.ledger]).toEqual([at(100_000), []]);
  model.run(15);
  expect(status().forced).toMatchObject({ source: 'Policy', reason: expect.stringContaining('1m40s') });
});

describe('targetHost', () => {
  it("becomes the migration's node selector", () => {
    const { model } = ask({ targetHost: 'host-3' }, SAFE);
    const steps = Array.from({ length: 10 }, () => [model.plan(model.maintenance('m')).steps, model.run(1)][0]).flat();
    expect(steps).toContainEqual(
      expect.objectContaining({ do: 'CreateMigration', nodeSelector: { 'kubernetes.io/hostname': 'host-3' } }),
    );
  });

  it.each([
    ['host-9', {}, 'there is no such host'],
    ['host-1', {}, 'the VM is there already'],
    ['host-3', { spec: { unschedulable: true } }, 'it is cordoned, tainted or not Ready'],
    ['host-3', { status: { allocatable: { memory: '9Gi' } } }, 'host-3: memory 7Gi'],
  ])('that cannot take the VM blocks before the cordon (%s, %j)', (targetHost, patch, detail) => {
    const { model, status } = ask({ targetHost }, SAFE);
    update(model.management.nodes, model.management.nodes.get({ name: 'host-3' })!, patch);
    model.run(3);
    expect(status()).toMatchObject({ phase: 'Queued', blockers: [{ reason: 'TargetHostUnavailable', detail }] });
  });

  it('is reported as ignored if the VM restarts', () => {
    const { model, status } = ask({ targetHost: 'host-3' });
    model.run(15);
    expect(status().warnings).toContainEqual(expect.objectContaining({ reason: 'TargetHostIgnored' }));
  });
});

describe('notBefore', () => {
  it('changes nothing until its time, and then runs', () => {
    const { model, status } = ask({ notBefore: at(20_000) });
    model.run(19);
    expect(status()).toMatchObject({ phase: 'Planned', blockers: [{ reason: 'NotYetDue', since: at(0) }] });
    expect([model.plan(model.maintenance('m')).wakeAt, model.guest('w1').spec?.unschedulable]).toEqual([
      T0 + 20_000,
      undefined,
    ]);
    model.run(15);
    expect(status()).toMatchObject({ phase: 'Succeeded', phaseTimes: { Queued: at(20_000) } });
  });

  it("does not make a host's drain wait for it", () => {
    const { model, status } = ask({ notBefore: at(1e9) });
    model.pass();
    model.start(rulePodRemoval({ pod: model.launcher('w1'), by: 'Eviction', user: 'u' }, model.snapshot).start);
    model.run(15);
    expect([model.ledger.length, status().phase]).toEqual([1, 'Planned']);
  });

  it.each([
    [{ ended: true }, 'Cancelled'],
    [{ virtualMachineName: 'typo' }, 'Failed'],
  ])('does not delay an ending (%j)', (spec, phase) => {
    const { model, status } = ask({ notBefore: at(1e9), ...spec });
    model.pass();
    expect(status().phase).toBe(phase);
  });
});

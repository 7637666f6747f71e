import { describe, expect, it } from 'vitest';
import { conditionOf } from '../../api/object';
import { Model } from '../testing/model';
import { update } from '../testing/simulation';
import { meta, pod, settings } from '../testing/objects';
import { at } from '../testing/workloads';

const ENDED_BY_ANNA = { metadata: { annotations: { 'guestdrain.io/ended-by': 'anna' } }, spec: { ended: true } };

function site(spec = {}, options = {}) {
  const model = new Model(options);
  const { nodes, hostMaintenances } = model.management;
  const host = () => nodes.get({ name: 'host-1' })!;
  const power = (ready: string, bootID: string) => {
    update(nodes, host(), { status: { conditions: [{ type: 'Ready', status: ready }], nodeInfo: { bootID } } });
    model.run(2);
  };
  power('True', 'first');
  const status = model.maintainHost('host-1', false, spec);
  const request = () => hostMaintenances.get({ name: 'host-1' })!;
  const change = (patch: object) => update(hostMaintenances, request(), patch);
  const verdict = (type: string) => conditionOf(request(), type)?.status;
  return { model, host, power, status, request, change, verdict };
}

describe('ending a host', () => {
  it('gives it back and leaves a record that expires', () => {
    const { model, host, status, change, verdict } = site();
    model.run(20);
    change(ENDED_BY_ANNA);
    model.run(3);
    expect(status()).toMatchObject({
      phase: 'Ended',
      message: 'Ended by anna.',
      guests: [{ virtualMachine: 'w1', phase: 'Succeeded' }],
    });
    expect(Date.parse(status().expiresAt!) - Date.parse(status().finishedAt!)).toBe(7 * 86_400_000);
    expect([host().spec?.unschedulable, host().metadata.annotations, verdict('SafeToPowerOff')]).toEqual([
      undefined,
      {},
      'False',
    ]);
  });

  it('while its Lease is not yet in the cache looks for that before it finishes', () => {
    const { model, request, change } = site();
    const namespace = settings.medik8s.leaseNamespace;
    model.management.namespaces.set({ metadata: meta(namespace) });
    expect(model.planHost(request()).steps).toMatchObject([{ do: 'TakeLease' }]);
    change(ENDED_BY_ANNA);
    expect(model.planHost(request())).toMatchObject({
      status: { phase: 'Ended' },
      checks: [{ do: 'ConfirmLease', ref: { namespace, name: 'node-host-1' }, seen: undefined }],
    });
  });

  it('before it was safe cancels its guests, and says so', () => {
    const { model, status, change } = site({}, { minAvailable: 3 });
    model.run(5);
    change(ENDED_BY_ANNA);
    model.run(5);
    expect(status()).toMatchObject({
      message: 'Ended by anna before the host was safe to power off.',
      guests: [{ phase: 'Cancelled' }],
    });
    expect(model.guest('w1').spec?.unschedulable).toBeUndefined();
  });

  it.each([
    ['it is Ready', ({ power }) => power('True', 'second')],
    ['the request is deleted', ({ model }) => model.endHost('host-1')],
  ])('that is off leaves it cordoned until %s', (_, letGo) => {
    const scene = site();
    const { model, host, power, status, change } = scene;
    model.run(20);
    power('Unknown', 'first');
    change(ENDED_BY_ANNA);
    model.run(5);
    expect(status()).toMatchObject({ phase: 'Ending', blockers: [{ reason: 'HostNotReady' }] });
    expect(host().spec?.unschedulable).toBe(true);
    letGo(scene);
    model.run(2);
    expect(host().spec?.unschedulable).toBeUndefined();
  });

  it('that is off hands it to a new request without opening it', () => {
    const { model, host, power, status, change } = site();
    model.run(20);
    power('Unknown', 'first');
    change(ENDED_BY_ANNA);
    const cordons = new Set();
    model.management.nodes.onChange(() => cordons.add(host().spec?.unschedulable));
    model.management.hostMaintenances.set({ metadata: meta('again'), spec: { nodeName: 'host-1', dryRun: false } });
    model.run(5);
    expect([status().phase, model.management.hostMaintenances.get({ name: 'again' })!.status!.phase]).toEqual([
      'Ended',
      'Succeeded',
    ]);
    expect([...cordons]).toEqual([true]);
  });

  it("keeps who forced what after the guest's record has gone", () => {
    const { model, status, change } = site({}, { minAvailable: 3 });
    model.run(5);
    const { guestMaintenances } = model.management;
    update(guestMaintenances, model.active()[0]!, {
      metadata: { annotations: { 'guestdrain.io/forced-by': 'ben' } },
      spec: { force: { reason: 'fire' } },
    });
    model.run(15);
    guestMaintenances.delete(guestMaintenances.list()[0]!);
    change(ENDED_BY_ANNA);
    model.run(3);
    expect(status().guests).toMatchObject([{ forced: { by: 'ben', reason: 'fire' } }]);
    expect(status().message).toMatch(/^Ended by anna. Forced or undrained: 1 guest, \d pods? cut short.$/);
  });
});

describe('endWhen', () => {
  it('Rebooted ends the maintenance only when the host is Ready under a new boot ID', () => {
    const { model, host, power, status, request } = site({ endWhen: 'Rebooted' });
    model.run(20);
    for (const [ready, bootID] of [
      ['Unknown', 'first'],
      ['True', 'first'],
      ['False', 'second'],
    ]) {
      power(ready, bootID);
      expect(status().phase).toBe('Succeeded');
    }
    power('True', 'second');
    expect(status()).toMatchObject({ phase: 'Ended', endedBy: 'guest-drain' });
    expect([host().spec?.unschedulable, request().spec.ended]).toEqual([undefined, undefined]);
  });

  it('Rebooted does not count a reboot from before the host was safe', () => {
    const { model, power, status } = site({ endWhen: 'Rebooted' });
    power('True', 'second');
    expect(status().safeAt).toBeUndefined();
    model.run(20);
    expect(status()).toMatchObject({ phase: 'Succeeded', bootID: 'second' });
  });

  it('Manual outlasts any number of reboots', () => {
    const { model, power, status } = site();
    model.run(20);
    for (const bootID of ['second', 'third']) power('True', bootID);
    expect(status().phase).toBe('Succeeded');
  });
});

it.each(['Stop', 'DrainOnly'] as const)(
  "a host's guests have not recovered while another request holds one (%s)",
  (action) => {
    const model = new Model();
    model.request('held', { virtualMachineName: 'w1', action });
    model.runUntil('held', 'Held');
    const status = model.maintainHost('host-1');
    const recovered = () => conditionOf({ status: status() }, 'GuestsRecovered')?.status;
    model.run(20);
    expect([status().phase, recovered()]).toEqual(['Succeeded', 'False']);
    model.cancel(model.maintenance('held'));
    model.run(10);
    expect(recovered()).toBe('True');
  },
);

it('a host is not called safe while a pod that the cache has yet to show is on it', () => {
  const { model, verdict } = site({}, { lags: true });
  model.management.pods.delete(model.launcher('w1'));
  model.management.vmis.delete(model.vmi('w1'));
  model.catchUp();
  model.management.pods.set(pod('batch/late', 'host-1'));
  const passTwice = () => [1, 2].forEach(() => ((model.now += 1000), model.passHosts()));
  passTwice();
  expect(verdict('SafeToPowerOff')).toBe('False');
  model.management.pods.delete(pod('batch/late', 'host-1'));
  passTwice();
  expect(verdict('SafeToPowerOff')).toBe('True');
});

it('a host that waits for notBefore holds up no request for now, and starts by itself', () => {
  const { model, host, status, request } = site({ notBefore: at(100_000) });
  model.pass();
  expect(status()).toMatchObject({ phase: 'Planned', blockers: [{ reason: 'NotYetDue' }] });
  expect([model.planHost(request()).wakeAt, host().spec?.unschedulable]).toEqual([Date.parse(at(100_000)), undefined]);

  const { hostMaintenances } = model.management;
  hostMaintenances.set({
    metadata: meta('now', { creationTimestamp: at(5000) }),
    spec: { nodeName: 'host-1', dryRun: false },
  });
  model.run(100);
  expect([hostMaintenances.get({ name: 'now' })!.status!.phase, status().blockers![0]!.reason]).toEqual([
    'Succeeded',
    'AlreadyUnderMaintenance',
  ]);
  model.endHost('now');
  model.run(5);
  expect(status().phase).toBe('Succeeded');
});

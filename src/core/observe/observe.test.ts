import { describe, expect, it } from 'vitest';
import { CAUSE_ANNOTATION } from '../../api/ours/labels';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import { status as statusSchema } from '../../api/ours/schemas/guest-maintenance';
import { unannouncedOperation } from '../gates/operations';
import { ruleInstanceDeletion, rulePodRemoval } from '../gates/rulings';
import { planGuest } from '../guests/plan';
import type { TenantAccess } from '../objects/cluster';
import { launcherOf } from '../objects/vms';
import { isActive } from '../requests/records';
import { Model, type ModelOptions } from '../testing/model';
import { NAMESPACE, update } from '../testing/simulation';
import { meta, patched, pod, T0 } from '../testing/objects';
import { recordOfChange } from './sighting';

const W1 = { namespace: NAMESPACE, name: 'w1' };
const DELETED = { metadata: { deletionTimestamp: new Date(T0).toISOString() } };
const ENDED = { status: { phase: 'Succeeded' } };
const MOVED = { status: { nodeName: 'host-2' } };

function observed(options: ModelOptions = {}) {
  const model = new Model({ policy: { protection: 'Observe' }, ...options });
  const { vms, vmis, nodes, pods } = model.management;
  const vmi = () => vmis.get(W1)!;
  return {
    model,
    vmi,
    changeVM: (patch: object) => update(vms, vms.get(W1)!, patch),
    changeHost: (patch: object) => update(nodes, nodes.get({ name: 'host-1' })!, patch),
    mark: () => update(vmis, vmi(), { status: { evacuationNodeName: 'host-1' } }),
    deleteLauncher: () => update(pods, launcherOf(vmi(), model.management)!, DELETED),
    see: (patch?: object) => recordOfChange({ before: vmi(), after: patch && patched(vmi(), patch) }, model.snapshot),
  };
}
type Site = ReturnType<typeof observed>;

const cordon = (site: Site) => site.changeHost({ spec: { unschedulable: true } });

it('no gate holds or starts anything for an observed tenant, even in a namespace that has gates', () => {
  const { model, vmi, mark } = observed();
  mark();
  const pod = launcherOf(vmi(), model.management);
  expect(rulePodRemoval({ pod, by: 'Eviction', user: 'anna' }, model.snapshot)).toEqual({});
  expect(ruleInstanceDeletion(vmi(), 'anna', model.snapshot)).toEqual({});
  expect(unannouncedOperation(vmi(), model.snapshot)).toBeUndefined();
});

describe('a change to an instance', () => {
  const restart = { status: { stateChangeRequests: [{ action: 'Stop' }, { action: 'Start' }] } };
  const silent = { status: { conditions: [{ type: 'Ready', status: 'Unknown' }] } };

  it.each<[string, (site: Site) => unknown, object | undefined, string]>([
    ['a restart', (site) => site.changeVM(restart), DELETED, 'VMRestart Restarted Restart'],
    ['a stop', (site) => site.changeVM({ spec: { runStrategy: 'Halted' } }), DELETED, 'VMStop Stopped Stop'],
    ['a deleted VM', (site) => site.changeVM(DELETED), undefined, 'VMDeletion Stopped Stop'],
    ['a deleted instance', () => undefined, DELETED, 'VMIDeletion Restarted Restart'],
    ["CAPK's part in a host drain", (site) => [cordon(site), site.mark()], DELETED, 'HostDrain Restarted Restart'],
    ['an evicted launcher', (site) => [cordon(site), site.deleteLauncher()], ENDED, 'HostDrain Restarted Restart'],
    ['a deleted launcher', (site) => site.deleteLauncher(), ENDED, 'LauncherDeletion Restarted Restart'],
    ['an unsafe migration', () => undefined, MOVED, 'Migration Migrated LiveMigrate'],
    ['an unsafe migration off a drained host', cordon, MOVED, 'HostDrain Migrated Restart'],
    ['a crash on a cordoned host', cordon, ENDED, 'Outside Restarted'],
    ['a dead host', (site) => site.changeHost(silent), DELETED, 'Outside Restarted'],
  ])('is recorded for %s', (_, arrange, change, expected) => {
    const site = observed();
    arrange(site);
    const { trigger, sighting } = site.see(change)!.cause;
    expect([trigger, sighting?.event, sighting?.treatment?.action].join(' ').trim()).toBe(expected);
  });

  it('says that a VM which CAPK restarted would have migrated, where that is safe', () => {
    const site = observed({ network: 'OVNKubernetes' });
    cordon(site);
    site.mark();
    expect(site.see(DELETED)?.cause.sighting).toMatchObject({
      event: 'Restarted',
      treatment: { action: 'LiveMigrate' },
    });
  });

  it('leaves no record if nothing was lost, or if observing was not asked for', () => {
    expect(observed().see({ status: { evacuationNodeName: 'host-1' } })).toBeUndefined();
    expect(observed({ network: 'OVNKubernetes' }).see(MOVED)).toBeUndefined();
    for (const protection of ['Enabled', 'Disabled'] as const)
      expect(observed({ policy: { protection } }).see(DELETED)).toBeUndefined();

    const scaledDown = observed();
    const { machines } = scaledDown.model.management;
    update(machines, machines.get({ ...W1, name: 'machine-w1' })!, DELETED);
    expect(scaledDown.see(DELETED)).toBeUndefined();
  });

  it('leaves no record of a restart of ours that is heard of only after it has finished', () => {
    const site = observed();
    const restartedAt = (ms: number) => {
      const time = new Date(T0 + ms).toISOString();
      const status = {
        phase: 'Succeeded',
        treatment: { action: 'Restart' },
        phaseTimes: { Moving: time, Recovering: time },
      };
      site.model.management.guestMaintenances.set(patched(requestOf({ cause: {}, action: 'Restart' }), { status }));
    };
    restartedAt(500);
    expect(site.see(undefined)).toBeDefined();
    restartedAt(60_000);
    expect(site.see(undefined)).toBeUndefined();
  });

  it('has one name for all replicas, however late each of them looks', () => {
    const site = observed();
    const first = site.see(DELETED)!;
    site.model.management.guestMaintenances.set(requestOf(first));
    expect(site.see(undefined)?.key).toBe(first.key);
  });
});

const requestOf = ({ cause, action }): GuestMaintenance => ({
  metadata: meta(`${NAMESPACE}/seen`, { annotations: { [CAUSE_ANNOTATION]: JSON.stringify(cause) } }),
  spec: { virtualMachineName: 'w1', action, dryRun: false },
});

describe('its record', () => {
  function plan(
    site: Site,
    afterMs: number,
    access: TenantAccess = { state: 'Connected', cluster: site.model.tenant },
  ) {
    const request = requestOf(site.see(DELETED)!);
    expect(isActive(request)).toBe(false);
    return planGuest(request, { ...site.model.snapshot, now: T0 + afterMs }, { access, attempts: new Map() });
  }

  it('lists the pods that were there, not those that came after, and takes no step', () => {
    const site = observed();
    site.model.tenant.pods.set(pod('shop/late', 'w1', { creationTimestamp: new Date(T0 + 1000).toISOString() }));
    const { status, steps, needsFinalizer } = plan(site, 2000);
    expect(statusSchema.parse(status)).toMatchObject({
      phase: 'Observed',
      tenant: { name: 'shop' },
      observed: { podCount: 2, pods: ['shop/db-w1', 'shop/web-w1'] },
    });
    expect([steps, needsFinalizer]).toEqual([[], false]);
  });

  it('has no count, never a count of 0, if the tenant is unreachable or has had time to forget', () => {
    for (const { status } of [plan(observed(), 0, { state: 'Unreachable', error: 'cut' }), plan(observed(), 300_000)]) {
      expect(status.observed?.podCount).toBeUndefined();
      expect(status.message).toContain('an unknown number of pods');
    }
  });
});

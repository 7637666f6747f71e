import { Gauge } from 'prom-client';
import { controlPlaneNamespaceOf } from '../../api/upstream/hypershift';
import { PROTECTED_LABEL } from '../../api/ours/labels';
import type { GuestMaintenance, HostMaintenance } from '../../api/ours/maintenance';
import type { Snapshot } from '../../core/objects/cluster';
import { findGuest } from '../../core/tenants/guest';
import { protectionOf } from '../../core/tenants/protection';
import { isActive } from '../../core/requests/records';
import { evenIfStale } from '../../kube/staleness';
import { type Context, snapshotOf } from '../runtime/context';
import type { OffSwitch } from '../admission/off-switch';
import { stallsOf } from './stalls';

type Labels = Record<string, string>;

/** Gauges are counted from the caches at each scrape, so every replica reports them and a restart loses nothing. */
export function registerGauges(
  context: Context,
  offSwitch: OffSwitch,
  replica: { isReady: () => boolean; isLeading: () => boolean },
): void {
  const { management, tenants, metrics } = context;
  const gauge = (name: string, help: string, labelNames: string[], samples: () => [Labels, number][]): void => {
    new Gauge({
      name: `guestdrain_${name}`,
      help,
      labelNames,
      registers: [metrics.registry],
      collect() {
        this.reset();
        for (const [labels, amount] of evenIfStale(samples)) this.inc(labels, amount);
      },
    });
  };
  const hosts = (): HostMaintenance[] => management.hostMaintenances.list().filter(({ spec }) => !spec.dryRun);
  const active = (): GuestMaintenance[] => management.unfinishedMaintenances().filter(isActive);

  gauge('leader', '1 on the replica that leads.', [], () => [[{}, Number(replica.isLeading())]]);
  gauge('ready', '1 while this replica answers the gates.', [], () => [[{}, Number(replica.isReady())]]);
  gauge('tenant_connections', 'Tenants that this replica is connected to.', [], () => [[{}, tenants.size]]);
  gauge('cache_healthy', '0 while a kind cannot be watched, or is needed and not served.', ['resource'], () =>
    management.all.map(({ resource, healthy }) => [{ resource: resource.plural }, Number(healthy)]),
  );
  gauge('host_maintenances', 'Hosts under maintenance.', ['phase'], () =>
    hosts().map(({ status }) => [{ phase: status?.phase ?? 'Planned' }, 1]),
  );
  gauge('guest_maintenances', 'Guest maintenances under way.', ['phase'], () =>
    active().map(({ status }) => [{ phase: status?.phase ?? 'Queued' }, 1]),
  );
  gauge('blockers', 'Blockers of the guest maintenances under way.', ['reason', 'self_resolving'], () =>
    active()
      .flatMap(({ status }) => status?.blockers ?? [])
      .map(({ reason, selfResolving }) => [{ reason, self_resolving: String(selfResolving) }, 1]),
  );
  gauge('stalled_seconds', 'Age of the oldest blocker that no drain deadline watches.', ['reason'], () =>
    [...stallsOf(hosts(), active(), Date.now())].map(([reason, age]) => [{ reason }, age]),
  );
  gauge('recently_forced', 'Records of a VM that went undrained within the last hour.', ['source'], () =>
    management.guestMaintenances
      .list()
      .flatMap(({ status }) => status?.forced ?? [])
      .filter(({ time }) => Date.now() - Date.parse(time) < 3_600_000)
      .map(({ source }) => [{ source }, 1]),
  );
  gauge('unprotected_vms', 'Worker VMs that no gate holds.', ['reason'], () =>
    unprotected(snapshotOf(context), offSwitch.isThrown()),
  );
}

function unprotected(snapshot: Snapshot, isSwitchedOff: boolean): [Labels, number][] {
  const { management } = snapshot;
  const elsewhere = management.tenants
    .list()
    .filter((tenant) => protectionOf(tenant, snapshot).reason === 'ExternalInfrastructure')
    .flatMap((tenant) => management.machinesIn(controlPlaneNamespaceOf(tenant)).map(() => 'ExternalInfrastructure'));

  const here = management.vmis.list().flatMap(({ metadata }) => {
    const guest = findGuest(metadata, management);
    if (!guest) return [];
    const { holds, reason } = protectionOf(guest.tenant, snapshot, isSwitchedOff);
    if (!holds) return reason;
    const namespace = management.namespaces.get({ name: metadata.namespace ?? '' });
    return namespace?.metadata.labels?.[PROTECTED_LABEL] === 'true' ? [] : 'NamespaceNotLabelled';
  });
  return [...elsewhere, ...here].map((reason) => [{ reason }, 1]);
}

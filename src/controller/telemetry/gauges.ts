import { Gauge } from 'prom-client';
import { controlPlaneNamespaceOf, type HostedCluster } from '../../api/upstream/hypershift';
import {
  type GuestMaintenance,
  GuestMaintenances,
  type HostMaintenance,
  HostMaintenances,
} from '../../api/ours/maintenance';
import type { Snapshot } from '../../core/objects/cluster';
import { findGuest } from '../../core/tenants/guest';
import { isLabelledProtected, protectionOf } from '../../core/tenants/protection';
import { reachabilityOf } from '../../core/tenants/reachability';
import type { Request } from '../../core/requests/plan';
import { isActive, isOver } from '../../core/requests/records';
import { awaitTime } from '../../core/requests/schedule';
import { evenIfStale } from '../../kube/staleness';
import { type Context, snapshotOf } from '../runtime/context';
import type { OffSwitch } from '../admission/off-switch';
import { PLACE_LABELS, placeOf, type Sample, TENANT_LABELS, tenantLabels } from './labels';
import { cutsShort } from './metrics';
import { stallsOf } from './stalls';

/** Gauges are counted from the caches at each scrape, so every replica reports them and a restart loses nothing. */
export function registerGauges(
  context: Context,
  offSwitch: OffSwitch,
  replica: { isReady: () => boolean; isLeading: () => boolean },
): void {
  const { management, tenants, metrics } = context;
  const gauge = (name: string, help: string, labelNames: string[], samples: () => Sample[]): void => {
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
  const unendedHosts = (): HostMaintenance[] =>
    management.hostMaintenances.list().filter(({ spec, status }) => !spec.dryRun && status?.phase !== 'Ended');
  const hosts = (): HostMaintenance[] =>
    unendedHosts().filter(({ spec, status }) => status?.startedAt ?? awaitTime(spec.notBefore, Date.now()).isDone);
  const active = (): GuestMaintenance[] => management.unfinishedMaintenances().filter(isActive);

  metrics.tenants = () => evenIfStale(() => management.tenants.list()).map(({ metadata }) => metadata);
  gauge('leader', '1 on the replica that leads.', [], () => [[{}, Number(replica.isLeading())]]);
  gauge('ready', '1 while this replica answers the gates.', [], () => [[{}, Number(replica.isReady())]]);
  gauge('tenant_connections', 'Tenants that this replica is connected to.', [], () => [[{}, tenants.size]]);
  gauge('cache_healthy', '0 while a kind cannot be watched, or is needed and not served.', ['resource'], () =>
    management.all.map(({ resource, healthy }) => [{ resource: resource.plural }, Number(healthy)]),
  );
  gauge('host_maintenances', 'Hosts under maintenance.', ['phase', 'host'], () =>
    hosts().map(({ spec, status }) => [{ phase: status?.phase ?? 'Planned', host: spec.nodeName }, 1]),
  );
  gauge(
    'host_maintenance_seconds',
    'For how long a host has been closed by a maintenance that nobody has ended.',
    ['host'],
    () =>
      hosts().flatMap(({ spec, status: { startedAt, endedAt } = {} }): Sample[] =>
        startedAt && !endedAt ? [[{ host: spec.nodeName }, secondsSince(startedAt)]] : [],
      ),
  );
  gauge('guest_maintenances', 'Guest maintenances under way.', ['phase', ...PLACE_LABELS], () =>
    active().map((one) => [{ phase: one.status?.phase ?? 'Queued', ...placeOf(one) }, 1]),
  );
  gauge(
    'blockers',
    'Blockers of the guest maintenances under way.',
    ['reason', 'self_resolving', ...PLACE_LABELS],
    () =>
      active().flatMap((one) =>
        (one.status?.blockers ?? []).map(({ reason, selfResolving }): Sample => [
          { reason, self_resolving: String(selfResolving), ...placeOf(one) },
          1,
        ]),
      ),
  );
  gauge(
    'stalled_seconds',
    'Age of the oldest blocker that no drain deadline watches.',
    ['reason', 'kind', ...PLACE_LABELS],
    () => {
      // Only the leader drives requests, but every replica knows of hosts and guests.
      const kinds = new Map<string, () => Request[]>([
        ...metrics.followed,
        [HostMaintenances.kind, unendedHosts],
        [GuestMaintenances.kind, () => management.unfinishedMaintenances().filter((one) => !isOver(one))],
      ]);
      return [...kinds].flatMap(([kind, unfinished]) => stallsOf(kind, unfinished(), Date.now()));
    },
  );
  gauge(
    'recently_forced',
    'Records of a VM that cut pods short within the last hour.',
    ['source', ...PLACE_LABELS],
    () =>
      management.guestMaintenances.list().flatMap((one): Sample[] => {
        const { status = {}, status: { forced } = {} } = one;
        const isRecent = forced && cutsShort(status) && secondsSince(forced.time) < 3600;
        return isRecent ? [[{ source: forced.source, ...placeOf(one) }, 1]] : [];
      }),
  );
  gauge('tenant_reachable', "0 if the last probe of a tenant's API server failed.", TENANT_LABELS, () =>
    management.tenants.list().flatMap((tenant): Sample[] => {
      const found = reachabilityOf(tenant, snapshotOf(context));
      return found ? [[tenantLabels(tenant.metadata), Number(found.error === undefined)]] : [];
    }),
  );
  gauge('unprotected_vms', 'Worker VMs that no gate holds.', ['reason', ...TENANT_LABELS], () =>
    unprotected(snapshotOf(context), offSwitch.isThrown()),
  );
}

const secondsSince = (time: string): number => Math.round((Date.now() - Date.parse(time)) / 1000);

function unprotected(snapshot: Snapshot, isSwitchedOff: boolean): Sample[] {
  const { management } = snapshot;
  const sample = (reason: string, tenant: HostedCluster | undefined): Sample => [
    { reason, ...tenantLabels(tenant?.metadata) },
    1,
  ];
  const elsewhere = management.tenants
    .list()
    .filter((tenant) => protectionOf(tenant, snapshot).reason === 'ExternalInfrastructure')
    .flatMap((tenant) =>
      management.machinesIn(controlPlaneNamespaceOf(tenant)).map(() => sample('ExternalInfrastructure', tenant)),
    );

  const here = management.vmis.list().flatMap(({ metadata }) => {
    const guest = findGuest(metadata, management);
    if (!guest) return [];
    const { holds, reason } = protectionOf(guest.tenant, snapshot, isSwitchedOff);
    if (!holds) return [sample(reason, guest.tenant)];
    const namespace = management.namespaces.get({ name: metadata.namespace ?? '' });
    return isLabelledProtected(namespace) ? [] : [sample('NamespaceNotLabelled', guest.tenant)];
  });
  return [...elsewhere, ...here];
}

// Emptying a host can leave a tenant, or a workload, on a single other host. Only what is certain is reported: where the
// scheduler has a choice, it prefers to spread a pool's VMs and a workload's replicas.

import { toRef } from '../../api/object';
import type { Subject, Warning } from '../../api/ours/maintenance';
import { controlPlaneNamespaceOf, type HostedCluster } from '../../api/upstream/hypershift';
import type { Node } from '../../api/upstream/kubernetes';
import type { VirtualMachineInstance } from '../../api/upstream/kubevirt';
import { strandedBy } from '../drain/forecast';
import { aboutWorkload, replicatorOf } from '../drain/workloads';
import type { Cluster, ManagementCluster, Snapshot, TenantAccess } from '../objects/cluster';
import { isOpen } from '../objects/nodes';
import { isPlatformPod, workloadsOn } from '../objects/pods';
import { isRunning } from '../objects/vms';
import { nextLauncher, openHosts } from '../placement/launchers';
import { remembered } from '../placement/layout';
import { findMisfits } from '../placement/misfits';
import { about, inTenantsName, warn } from '../requests/findings';
import { DONE } from '../requests/waits';
import { findGuest } from '../tenants/guest';
import { guestVMsOn } from './occupants';
import { onHost } from './snapshot';

/** A tenant's running VMs, by the names of their guests. */
type Guests = Map<string, VirtualMachineInstance>;

interface Gathering {
  warnings: Warning[];
  /** The warnings hold only if this VM's guest is drained before it moves. */
  ifDrained?: string;
}

export const foreseeGathering = onHost((snapshot, host) => {
  const { hostName, status, management, inquiries } = snapshot;
  const tenants = new Set(
    guestVMsOn(hostName, management).flatMap(({ metadata }) => findGuest(metadata, management)?.tenant ?? []),
  );
  let guestsOf: Map<string, Guests> | undefined;
  const found = [...tenants].map((tenant) =>
    inquiries.ofTenant(tenant, `gathering without ${hostName}`, (access) => {
      guestsOf ??= guestsByTenant(management);
      return gatheringOf(tenant, guestsOf.get(tenant.metadata.uid) ?? new Map(), host, access, snapshot);
    }),
  );
  const isDrained = (name: string): boolean =>
    status.guests?.some(({ virtualMachine, treatment }) => virtualMachine === name && treatment?.drainFirst) ?? false;
  return {
    ...DONE,
    notes: { isConnecting: status.isConnecting === true || found.includes(undefined) },
    warnings: found.flatMap((one) => (one && (!one.ifDrained || isDrained(one.ifDrained)) ? one.warnings : [])),
  };
});

function guestsByTenant(management: ManagementCluster): Map<string, Guests> {
  const guestsOf = new Map<string, Guests>();
  for (const vmi of management.vmis.list().filter(isRunning)) {
    const guest = findGuest(vmi.metadata, management);
    if (guest) remembered(guestsOf, guest.tenant.metadata.uid, (): Guests => new Map()).set(guest.nodeName, vmi);
  }
  return guestsOf;
}

function gatheringOf(
  tenant: HostedCluster,
  guests: Guests,
  host: Node,
  access: TenantAccess,
  snapshot: Snapshot,
): Gathering {
  const leaving = [...guests].filter(([, vmi]) => vmi.status?.nodeName === host.metadata.name);
  const [stayingOn, ...elsewhere] = new Set(
    [...guests.values()].flatMap(({ status }) => (status?.nodeName === host.metadata.name ? [] : status?.nodeName)),
  );
  if (guests.size < 2 || elsewhere.length > 0 || hasServers(tenant, guests.size, snapshot.management))
    return { warnings: [] };

  const sharedHost = onlyHostFor(
    leaving.map(([, vmi]) => vmi),
    host,
    snapshot,
  );
  if (sharedHost && (!stayingOn || stayingOn === sharedHost))
    return { warnings: [warn('GuestsShareHost', about('HostedCluster', tenant), sharedHost)] };

  // With a second guest to drain, pods could land on the first, which has moved to another host by then.
  const [[guest, vmi] = [], second] = leaving;
  if (!guest || second || !stayingOn || access.state !== 'Connected') return { warnings: [] };
  const warnings = replicatedOn(guest, access.cluster).map((workload) =>
    inTenantsName(warn('ReplicasShareHost', workload, stayingOn), toRef(tenant)),
  );
  return { warnings, ifDrained: vmi?.metadata.name };
}

/** Whether the tenant has nodes beside its guests, which no host takes down with it. */
export const hasServers = (tenant: HostedCluster, guests: number, management: ManagementCluster): boolean =>
  management.machinesIn(controlPlaneNamespaceOf(tenant)).filter(({ status }) => status?.nodeRef).length > guests;

/** The host that all these VMs must go to, if there is no other that any of them could. */
function onlyHostFor(vmis: VirtualMachineInstance[], closing: Node, snapshot: Snapshot): string | undefined {
  const launchers = vmis.flatMap((vmi) => nextLauncher(vmi, 'Restart', snapshot.management) ?? []);
  const takesAny = (host: Node): boolean => findMisfits(launchers, [host], snapshot.management).size < launchers.length;
  const hosts = openHosts(snapshot).filter((host) => host !== closing);
  const first = hosts.findIndex(takesAny);
  return hosts.slice(first + 1).some(takesAny) ? undefined : hosts[first]?.metadata.name;
}

/** The workloads of several replicas that have one on this guest, and whose replacement can run on the other guests. */
export function replicatedOn(name: string, cluster: Cluster): Subject[] {
  const node = cluster.nodes.get({ name });
  if (!node) return [];
  const stranded = strandedBy(
    node,
    cluster.nodes.list().filter((other) => other !== node && isOpen(other)),
    cluster,
  );
  return workloadsOn(name, cluster).flatMap((pod) => {
    const replicator = isPlatformPod(pod) || stranded.has(pod) ? undefined : replicatorOf(pod, cluster);
    return replicator && (replicator.spec?.replicas ?? 0) > 1 ? aboutWorkload(replicator) : [];
  });
}

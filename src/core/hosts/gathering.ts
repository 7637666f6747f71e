// Emptying a host can leave a tenant, or a workload, on a single other host. Only what is certain is reported: where the
// scheduler has a choice, it prefers to spread a pool's VMs and a workload's replicas.

import { toRef } from '../../api/object';
import type { Subject } from '../../api/ours/maintenance';
import { controlPlaneNamespaceOf, type HostedCluster } from '../../api/upstream/hypershift';
import type { Node } from '../../api/upstream/kubernetes';
import type { VirtualMachineInstance } from '../../api/upstream/kubevirt';
import { strandedBy } from '../drain/forecast';
import { aboutWorkload, replicatorOf } from '../drain/workloads';
import type { Cluster, ManagementCluster, Snapshot } from '../objects/cluster';
import { isOpen } from '../objects/nodes';
import { isPlatformPod, workloadsOn } from '../objects/pods';
import { isRunning } from '../objects/vms';
import { nextLauncher, openHosts } from '../placement/launchers';
import { findMisfits } from '../placement/misfits';
import { about, inTenantsName, warn } from '../requests/findings';
import { DONE } from '../requests/waits';
import { findGuest } from '../tenants/guest';
import { onHost } from './snapshot';

export const foreseeGathering = onHost((snapshot, host) => {
  const { management, withTenant } = snapshot;
  const guestsOf = new Map<HostedCluster, Map<string, VirtualMachineInstance>>();
  const tenants = new Set(snapshot.occupants().guests.map(({ metadata }) => findGuest(metadata, management)?.tenant));
  for (const vmi of management.vmis.list().filter(isRunning)) {
    const guest = findGuest(vmi.metadata, management);
    if (guest && tenants.has(guest.tenant))
      guestsOf.set(guest.tenant, (guestsOf.get(guest.tenant) ?? new Map()).set(guest.nodeName, vmi));
  }

  const warnings = [...guestsOf].flatMap(([tenant, guests]) => {
    const leaving = [...guests].filter(([, vmi]) => vmi.status?.nodeName === host.metadata.name);
    const [stayingOn, ...elsewhere] = new Set(
      [...guests.values()].flatMap(({ status }) => (status?.nodeName === host.metadata.name ? [] : status?.nodeName)),
    );
    if (guests.size < 2 || elsewhere.length > 0 || hasServers(tenant, guests.size, management)) return [];

    const sharedHost = onlyHostFor(
      leaving.map(([, vmi]) => vmi),
      host,
      snapshot,
    );
    if (sharedHost && (!stayingOn || stayingOn === sharedHost))
      return warn('GuestsShareHost', about('HostedCluster', tenant), sharedHost);

    // With a second guest to drain, pods could land on the first, which has moved to another host by then.
    const [[guest] = [], second] = leaving;
    const isDrained = snapshot.status.guests?.some(
      (row) => row.virtualMachine === leaving[0]?.[1].metadata.name && row.treatment?.drainFirst,
    );
    if (!guest || second || !stayingOn || !isDrained) return [];
    return withTenant(tenant, (access) =>
      access.state === 'Connected' ? replicatedOn(guest, access.cluster) : [],
    ).map((workload) => inTenantsName(warn('ReplicasShareHost', workload, stayingOn), toRef(tenant)));
  });
  return { ...DONE, warnings };
});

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

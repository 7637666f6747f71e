import { isDeleting } from '../../api/object';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import type { Action } from '../../api/ours/reasons';
import type { VirtualMachineInstance } from '../../api/upstream/kubevirt';
import type { ManagementCluster, Snapshot } from '../objects/cluster';
import { hasDrainTaint, isCordoned, isDeadHost } from '../objects/nodes';
import { isRunning } from '../objects/vms';
import { type Cause, causeOf, CONTROLLER_NAME, isActive, slotHoldersFirst } from '../requests/records';
import { findGuest, type Guest, isBeingRemoved, isTenantGoing, policyOf } from '../tenants/guest';

/** A GuestMaintenance that the controller should create. */
export interface NewOperation {
  vmi: VirtualMachineInstance;
  /** The same for everyone who sees the same need, so that they create one object between them. */
  key: string;
  cause: Cause;
  action: Action;
  reason?: string;
  requester?: string;
  /** The HostRollout that it is a part of. */
  rollout?: string;
  /** The HostedCluster's name. */
  tenant?: string;
}

export function newOperation(
  vmi: VirtualMachineInstance,
  request: Omit<NewOperation, 'vmi' | 'key' | 'tenant'>,
  management: ManagementCluster,
): NewOperation {
  const previous = management.maintenancesOf(vmi.metadata).filter(({ spec }) => !spec.dryRun);
  const key = [vmi.metadata.uid, ...previous.map(({ metadata }) => metadata.uid).sort()].join();
  const tenant = findGuest(vmi.metadata, management)?.tenant.metadata.name;
  return {
    ...request,
    vmi,
    key,
    tenant,
    cause: { ...request.cause, vmiUID: vmi.metadata.uid, host: vmi.status?.nodeName },
  };
}

/** The operation that will move this instance off its present host, if there is one. */
export function operationMoving(
  vmi: VirtualMachineInstance,
  management: Pick<ManagementCluster, 'maintenancesOf'>,
): GuestMaintenance | undefined {
  const concerns = (maintenance: GuestMaintenance): boolean => {
    const { vmiUID = vmi.metadata.uid, host = vmi.status?.nodeName } = causeOf(maintenance);
    const { prior, fromHost } = maintenance.status ?? {};
    return prior
      ? prior.vmiUID === vmi.metadata.uid && fromHost === vmi.status?.nodeName
      : vmiUID === vmi.metadata.uid && host === vmi.status?.nodeName;
  };
  return management
    .maintenancesOf(vmi.metadata)
    .filter((maintenance) => isActive(maintenance) && maintenance.spec.action !== 'DrainOnly' && concerns(maintenance))
    .sort(slotHoldersFirst)[0];
}

/** The guest that the gates guard in this instance. None of them may stand in the way of removal or recovery. */
export function protectedGuestOf(
  vmi: VirtualMachineInstance,
  snapshot: Snapshot,
  host = vmi.status?.nodeName,
): Guest | undefined {
  const { management } = snapshot;
  const guest = findGuest(vmi.metadata, management);
  if (!guest || policyOf(guest.tenant, snapshot).protection !== 'Enabled') return undefined;
  const isAbandoned =
    isTenantGoing(guest.tenant, management) ||
    isDeleting(management.namespaces.get({ name: vmi.metadata.namespace ?? '' }));
  return isAbandoned || isDeadHost(management.nodes.get({ name: host ?? '' })) ? undefined : guest;
}

/** The two ways of asking a VM to leave that pass through no gate: a drain taint, and KubeVirt's own mark. */
export function unannouncedOperation(vmi: VirtualMachineInstance, snapshot: Snapshot): NewOperation | undefined {
  const { management, settings } = snapshot;
  const host = management.nodes.get({ name: vmi.status?.nodeName ?? '' });
  const isTainted = hasDrainTaint(host, settings.drainTaints);
  const isMarked =
    vmi.status?.evacuationNodeName !== undefined && vmi.status.evacuationNodeName === vmi.status.nodeName;
  if ((!isTainted && !isMarked) || !isRunning(vmi) || operationMoving(vmi, management)) return undefined;
  const guest = protectedGuestOf(vmi, snapshot);
  if (!guest || isBeingRemoved(guest)) return undefined;

  const request = isMarked
    ? {
        cause: { trigger: 'Evacuation', hostWasClosed: isCordoned(host) || isTainted } as const,
        reason: 'KubeVirt is evacuating the VM',
      }
    : { cause: { trigger: 'DrainTaint' } as const, reason: `Host ${host?.metadata.name} has a drain taint` };
  return newOperation(vmi, { ...request, action: 'Auto', requester: CONTROLLER_NAME }, management);
}

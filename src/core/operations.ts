import type { VirtualMachineInstance } from '../api/kubevirt';
import type { GuestMaintenance } from '../api/maintenance';
import { isDeleting } from '../api/object';
import type { Action } from '../api/reasons';
import type { Fleet, World } from './cluster';
import { findGuest, type Guest, isBeingRemoved, isTenantGoing, policyOf } from './guest';
import { hasDrainTaint, isCordoned, isDeadHost } from './nodes';
import { type Cause, causeOf, isActive, slotHoldersFirst } from './records';
import { isRunning } from './vms';

/** A GuestMaintenance that the controller should create. */
export interface NewOperation {
  vmi: VirtualMachineInstance;
  /** The same for everyone who sees the same need, so that they create one object between them. */
  key: string;
  cause: Cause;
  action: Action;
  reason?: string;
  requester?: string;
}

export function newOperation(
  vmi: VirtualMachineInstance,
  request: Omit<NewOperation, 'vmi' | 'key'>,
  fleet: Fleet,
): NewOperation {
  const previous = fleet.maintenancesOf(vmi.metadata).filter(({ spec }) => !spec.dryRun);
  const key = [vmi.metadata.uid, ...previous.map(({ metadata }) => metadata.uid).sort()].join();
  return { ...request, vmi, key, cause: { ...request.cause, vmiUID: vmi.metadata.uid, host: vmi.status?.nodeName } };
}

/** The operation that will move this instance off its present host, if there is one. */
export function operationMoving(vmi: VirtualMachineInstance, fleet: Fleet): GuestMaintenance | undefined {
  const concerns = (maintenance: GuestMaintenance): boolean => {
    const { vmiUID = vmi.metadata.uid, host = vmi.status?.nodeName } = causeOf(maintenance);
    const { prior, fromHost } = maintenance.status ?? {};
    return prior
      ? prior.vmiUID === vmi.metadata.uid && fromHost === vmi.status?.nodeName
      : vmiUID === vmi.metadata.uid && host === vmi.status?.nodeName;
  };
  return fleet
    .maintenancesOf(vmi.metadata)
    .filter((maintenance) => isActive(maintenance) && maintenance.spec.action !== 'DrainOnly' && concerns(maintenance))
    .sort(slotHoldersFirst)[0];
}

/** The guest that the gates guard in this instance. None of them may stand in the way of removal or recovery. */
export function protectedGuestOf(vmi: VirtualMachineInstance, world: World): Guest | undefined {
  const { fleet } = world;
  const guest = findGuest(vmi.metadata, fleet);
  if (!guest || policyOf(guest.tenant, world).protection === 'Disabled') return undefined;
  const isAbandoned =
    isTenantGoing(guest.tenant, fleet) || isDeleting(fleet.namespaces.get({ name: vmi.metadata.namespace ?? '' }));
  return isAbandoned || isDeadHost(fleet.nodes.get({ name: vmi.status?.nodeName ?? '' })) ? undefined : guest;
}

/** The two ways of asking a VM to leave that pass through no gate: a drain taint, and KubeVirt's own mark. */
export function unannouncedOperation(vmi: VirtualMachineInstance, world: World): NewOperation | undefined {
  const { fleet, settings } = world;
  const host = fleet.nodes.get({ name: vmi.status?.nodeName ?? '' });
  const isTainted = hasDrainTaint(host, settings.drainTaints);
  const isMarked =
    vmi.status?.evacuationNodeName !== undefined && vmi.status.evacuationNodeName === vmi.status.nodeName;
  if ((!isTainted && !isMarked) || !isRunning(vmi) || operationMoving(vmi, fleet)) return undefined;
  const guest = protectedGuestOf(vmi, world);
  if (!guest || isBeingRemoved(guest)) return undefined;

  const request = isMarked
    ? {
        cause: { trigger: 'Evacuation', hostWasClosed: isCordoned(host) || isTainted } as const,
        reason: 'KubeVirt is evacuating the VM',
      }
    : { cause: { trigger: 'DrainTaint' } as const, reason: `Host ${host?.metadata.name} has a drain taint` };
  return newOperation(vmi, { ...request, action: 'Auto', requester: 'guest-drain' }, fleet);
}

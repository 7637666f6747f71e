import { isDeleting, type Ref } from '../../api/object';
import { FORCED_BY_ANNOTATION } from '../../api/ours/labels';
import type { GuestMaintenance, GuestStatus, Policy, Subject } from '../../api/ours/maintenance';
import type { Action, Trigger } from '../../api/ours/reasons';
import type { HostedCluster } from '../../api/upstream/hypershift';
import type { Node, Pod } from '../../api/upstream/kubernetes';
import type { VirtualMachine, VirtualMachineInstance } from '../../api/upstream/kubevirt';
import type { Attempt } from '../drain/evictions';
import type { ManagementCluster, Settings, Snapshot, TenantAccess, TenantCluster } from '../objects/cluster';
import { hasDrainTaint, isCordoned } from '../objects/nodes';
import { termsOf } from '../objects/terms';
import { hasGraceCutShort, hasQueued, type Intent, intentOf, runStrategyOf } from '../objects/vms';
import type { Way } from '../placement/launchers';
import { about, type Blocker, stuckOn, waitFor } from '../requests/findings';
import { type Cause, isUnderMaintenance, oldestFirst, vmOf } from '../requests/records';
import { DONE, type Wait } from '../requests/waits';
import { findGuest, type Guest, policyOf } from '../tenants/guest';
import { extendTimeout, reviseDeadline } from './deadline';
import { budgetsWithout, guestsGoingDown } from './going-down';
import type { GuestStep } from './steps';

/** Why each launcher finds no host, by its UID. */
export type Homeless = Map<string, string | undefined>;

/** All the VMs of one host, which leave it in the order of their names and share the room on the others. */
export interface Exodus {
  homeless(way: Way): Homeless;
  launchersBefore(vmi: VirtualMachineInstance): Pod[];
}

/** What the controller knows beyond the management cluster's objects. All of it may be lost in a restart. */
export interface Observations {
  access: TenantAccess;
  attempts: ReadonlyMap<string, Attempt>;
  /** KubeVirt has answered that it has no such call. */
  cannotCancelEvacuations?: boolean;
  /** Only in a host's preview. */
  exodus?: Exodus;
}

/** What is asked for. A host's preview asks it of each guest with no GuestMaintenance behind it. */
export interface Ask {
  request?: GuestMaintenance;
  target: Ref;
  action: Action;
  cause: Cause;
  isPreview: boolean;
  /** `drained` is the Drained condition that this pass has found, if it has looked. */
  status: GuestStatus & { drained?: boolean };
}

export type GuestWait = Wait<GuestSnapshot, GuestStep>;
export type GuestProgress = ReturnType<GuestWait>;

/** One VM's maintenance and everything around it, as it is now. */
export interface GuestSnapshot extends Snapshot, Observations, Ask {
  /** Set once someone has ended the request. */
  endedAs?: 'RequestDeleted' | 'RequestEnded';
  trigger: Trigger;
  vm?: VirtualMachine;
  /** The VM's present instance, which after a restart is not the one that the operation began with. */
  vmi?: VirtualMachineInstance;
  intent?: Intent;
  /** A person has said not to wait, to us or to KubeVirt. */
  force?: { by?: string; reason: string };
  host?: Node;
  /** The host's Node has been deleted. Kubernetes will soon delete its pods, past every gate. */
  hostIsGone: boolean;
  /** The VM cannot stay on its host, or come back to it. */
  hostIsClosed: boolean;
  guest?: Guest;
  tenant?: HostedCluster;
  policy: Policy;
  cluster?: TenantCluster;
  /** The names of other guests whose pods must not count as Ready, whatever the tenant says. */
  othersGoingDown: string[];
  /** Absent while the tenant is unreachable, and while the cloud controller has deleted it. */
  node?: Node;
}

export const MAX_LISTED_PODS = 50;
export const HOST_TRIGGERS: Trigger[] = ['HostMaintenance', 'HostDrain', 'DrainTaint'];
export const INTENT_TRIGGERS: Record<Intent, Trigger> = { Delete: 'VMDeletion', Stop: 'VMStop', Restart: 'VMRestart' };

/** Once recorded it stays the same, since giving back must reach the tenant even if the Machine has gone. */
export function tenantOf(maintenance: GuestMaintenance, management: ManagementCluster): HostedCluster | undefined {
  const recorded = maintenance.status?.tenant;
  return recorded ? management.tenants.get(recorded) : findGuest(vmOf(maintenance), management)?.tenant;
}

/** Those that `refine` may yet explain by a stop, a cordon or a taint. */
export const UNEXPLAINED_TRIGGERS: Trigger[] = ['VMIDeletion', 'Eviction', 'LauncherDeletion', 'Migration'];

/** A gate answers from its caches, which may not yet have shown the stop, cordon or taint behind a request. */
function refine(
  trigger: Trigger,
  intent: Intent | undefined,
  host: Node | undefined,
  { drainTaints }: Settings,
): Trigger {
  if (trigger === 'Migration' && hasDrainTaint(host, drainTaints)) return 'DrainTaint';
  if (trigger === 'VMIDeletion' && intent) return INTENT_TRIGGERS[intent];
  return (trigger === 'Eviction' || trigger === 'LauncherDeletion') && isCordoned(host) ? 'HostDrain' : trigger;
}

/** The strategy to put back follows what the VM's owner has done since we switched it to Manual. */
function reviseStrategy(status: GuestStatus, vm?: VirtualMachine, vmi?: VirtualMachineInstance): GuestStatus {
  const { prior } = status;
  if (!prior || !vm) return status;
  // It has another by now, so a later Manual is someone else's and not ours to replace.
  if (runStrategyOf(vm) !== 'Manual')
    return { ...status, prior: { ...prior, runStrategy: undefined, usesRunning: undefined } };
  // Starting a Halted VM makes it Always.
  const wasStarted = vmi ? vmi.metadata.uid !== prior.vmiUID : hasQueued(vm, 'Start');
  return prior.runStrategy === 'Halted' && wasStarted
    ? { ...status, prior: { ...prior, runStrategy: 'Always' } }
    : status;
}

function forceOf({ request, action }: Ask, throughKubeVirt: boolean): GuestSnapshot['force'] {
  // The VM stays where it is, so there is nothing to hurry.
  if (action === 'DrainOnly') return undefined;
  const { metadata, spec } = request ?? {};
  if (spec?.force) return { by: metadata?.annotations?.[FORCED_BY_ANNOTATION], reason: spec.force.reason };
  return throughKubeVirt ? { reason: 'Forced through KubeVirt, with no grace period' } : undefined;
}

/** A spare guest never comes back, and nothing waits for it to go. */
const losingNothing = (policy: Policy): Policy => ({
  ...policy,
  drain: { ...policy.drain, awaitJobs: 'All', whenPodsDoNotFit: 'Wait' },
});

export function observeGuest(ask: Ask, snapshot: Snapshot, observations: Observations): GuestSnapshot {
  const { management, settings } = snapshot;
  const { request, target, cause, isPreview } = ask;
  const vm = management.vms.get(target);
  const vmi = management.vmis.get(target);
  const status = reviseStrategy(ask.status, vm, vmi);
  const intent = intentOf(vm, status.prior?.runStrategy);

  const hostName = status.prior ? status.fromHost : (cause.host ?? vmi?.status?.nodeName);
  const host = management.nodes.get({ name: hostName ?? '' });
  const hostIsGone = hostName !== undefined && !host;
  const recorded = status.trigger ?? cause.trigger;
  const trigger = status.prior ? recorded : refine(recorded, intent, host, settings);

  const guest = findGuest(target, management);
  const tenant = request ? tenantOf(request, management) : guest?.tenant;
  const tenantsPolicy = tenant ? policyOf(tenant, snapshot, guest?.pool) : settings.policyDefaults;
  const policy = extendTimeout(
    trigger === 'SpareRemoval' ? losingNothing(tenantsPolicy) : tenantsPolicy,
    request?.spec.extendBy,
  );
  const { access } = observations;
  const nodeName = guest?.nodeName ?? status.guestNode ?? '';
  const othersGoingDown = tenant ? guestsGoingDown(tenant, management).filter((name) => name !== nodeName) : [];
  const cluster =
    access.state === 'Connected'
      ? {
          ...access.cluster,
          terms: termsOf(guest?.machine, policy, management),
          budgetsIn: budgetsWithout(othersGoingDown, access.cluster),
        }
      : undefined;
  const providerID = status.prior?.providerID ?? guest?.providerID;
  const named = cluster?.nodes.get({ name: nodeName });

  return {
    ...snapshot,
    ...observations,
    ...ask,
    attempts: isPreview ? new Map() : observations.attempts,
    status: reviseDeadline(status, policy),
    endedAs: request?.spec.ended ? 'RequestEnded' : isDeleting(request) ? 'RequestDeleted' : undefined,
    trigger,
    vm,
    vmi,
    intent,
    force: forceOf(ask, intent !== undefined && hasGraceCutShort(vmi, vm)),
    host,
    hostIsGone,
    hostIsClosed:
      hostIsGone ||
      isUnderMaintenance(hostName, management) ||
      isCordoned(host) ||
      hasDrainTaint(host, settings.drainTaints) ||
      (isPreview && trigger === 'HostMaintenance'),
    guest,
    tenant,
    policy,
    cluster,
    othersGoingDown,
    // A Node that has just registered again has no provider ID yet, and already takes pods.
    node: cluster?.nodes.list().find(({ spec }) => providerID && spec?.providerID === providerID) ?? ownNode(named),
  };
}

/** For a wait that has nothing to look at unless the tenant answers and has the guest's Node. */
export const onGuest =
  (wait: (snapshot: GuestSnapshot, node: Node, cluster: TenantCluster) => GuestProgress): GuestWait =>
  (snapshot) =>
    snapshot.node && snapshot.cluster ? wait(snapshot, snapshot.node, snapshot.cluster) : DONE;

export const isAnother = (other: GuestMaintenance, { request }: GuestSnapshot): boolean =>
  other.metadata.uid !== request?.metadata.uid;

/** Whether the other maintenance is ahead of this one in the given order. A preview comes after all of them. */
export const isAhead = (
  other: GuestMaintenance,
  { request, isPreview }: GuestSnapshot,
  order = oldestFirst<GuestMaintenance>,
): boolean => !request || isPreview || order(other, request) < 0;

const ownNode = (node: Node | undefined): Node | undefined => (node?.spec?.providerID ? undefined : node);

export const theVM = ({ target }: GuestSnapshot): Subject => about('VirtualMachine', target);

export const theGuest = ({ guest, status }: GuestSnapshot): Subject =>
  about('Node', { name: guest?.nodeName ?? status.guestNode ?? '' }, true);

/** Empty while the connection is still being made: that is too brief to report. */
export function unreachable({ access, tenant }: GuestSnapshot): Blocker[] {
  if (access.state !== 'Unreachable' || !tenant) return [];
  const object = about('HostedCluster', tenant);
  return [
    access.tooLarge
      ? stuckOn('TenantTooLarge', object, access.error)
      : waitFor('TenantUnreachable', object, access.error),
  ];
}

/** The cloud controller reads a VM's address from its default network only, and otherwise leaves the Node's as it is. */
export const keepsItsAddress = ({ guest }: GuestSnapshot): boolean =>
  guest?.pool?.spec.platform.kubevirt?.attachDefaultNetwork === false;

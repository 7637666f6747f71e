import type { HostedCluster } from '../../api/upstream/hypershift';
import type { Node, Pod } from '../../api/upstream/kubernetes';
import type { VirtualMachine, VirtualMachineInstance } from '../../api/upstream/kubevirt';
import { FORCED_BY_ANNOTATION } from '../../api/ours/labels';
import type { GuestMaintenance, GuestStatus, Policy, Subject } from '../../api/ours/maintenance';
import type { Trigger } from '../../api/ours/reasons';
import type { ManagementCluster, TenantAccess, TenantCluster, Snapshot } from '../objects/cluster';
import type { Attempt } from '../drain/evictions';
import { about, type Blocker, stuckOn, waitFor } from '../requests/findings';
import { findGuest, type Guest, policyOf } from '../tenants/guest';
import { hasDrainTaint, isCordoned } from '../objects/nodes';
import { type Cause, causeOf, isUnderMaintenance, vmOf } from '../requests/records';
import { hasGraceCutShort, hasQueued, type Intent, intentOf, runStrategyOf } from '../objects/vms';
import { reviseDeadline } from './deadline';

/** What the controller knows beyond the management cluster's objects. All of it may be lost in a restart. */
export interface Observations {
  access: TenantAccess;
  attempts: ReadonlyMap<string, Attempt>;
  /** Why the last pass could not carry out its steps. */
  failure?: string;
  /** KubeVirt has answered that it has no such call. */
  cannotCancelEvacuations?: boolean;
  /** For a host's preview: the launchers that would need room before this VM does. */
  leavingFirst?: Pod[];
}

/** One GuestMaintenance and everything around it, as it is now. */
export interface GuestSnapshot extends Snapshot, Observations {
  maintenance: GuestMaintenance;
  status: GuestStatus;
  cause: Cause;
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
  /** Absent while the tenant is unreachable, and while the cloud controller has deleted it. */
  node?: Node;
}

export const HOST_TRIGGERS: Trigger[] = ['HostMaintenance', 'HostDrain', 'DrainTaint'];
export const INTENT_TRIGGERS: Record<Intent, Trigger> = { Delete: 'VMDeletion', Stop: 'VMStop', Restart: 'VMRestart' };

/** Once recorded it stays the same, since giving back must reach the tenant even if the Machine has gone. */
export function tenantOf(maintenance: GuestMaintenance, management: ManagementCluster): HostedCluster | undefined {
  const recorded = maintenance.status?.tenant;
  return recorded ? management.tenants.get(recorded) : findGuest(vmOf(maintenance), management)?.tenant;
}

/** A gate answers from its caches, which may not yet have shown the stop or the cordon behind a request. */
function refine(trigger: Trigger, intent: Intent | undefined, host: Node | undefined): Trigger {
  if (trigger === 'VMIDeletion' && intent) return INTENT_TRIGGERS[intent];
  return (trigger === 'Eviction' || trigger === 'LauncherDeletion') && isCordoned(host) ? 'HostDrain' : trigger;
}

/** For this long, one cache may be behind another, or behind that of the replica whose gate began the operation. */
export const CACHE_LAG_MS = 2000;

const isCauseSettled = ({ prior, phase, phaseTimes }: GuestStatus, now: number): boolean =>
  prior !== undefined && (phase !== 'Draining' || now >= Date.parse(phaseTimes?.Draining ?? '') + CACHE_LAG_MS);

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

function forceOf({ metadata, spec }: GuestMaintenance, throughKubeVirt: boolean): GuestSnapshot['force'] {
  if (spec.force) return { by: metadata.annotations?.[FORCED_BY_ANNOTATION], reason: spec.force.reason };
  return throughKubeVirt ? { reason: 'Forced through KubeVirt, with no grace period' } : undefined;
}

export function survey(maintenance: GuestMaintenance, snapshot: Snapshot, observations: Observations): GuestSnapshot {
  const { management, settings } = snapshot;
  const cause = causeOf(maintenance);
  const vm = management.vms.get(vmOf(maintenance));
  const vmi = management.vmis.get(vmOf(maintenance));
  const status = reviseStrategy(maintenance.status ?? {}, vm, vmi);
  const intent = intentOf(vm, status.prior?.runStrategy);
  const hostName = status.prior ? status.fromHost : (cause.host ?? vmi?.status?.nodeName);
  const host = management.nodes.get({ name: hostName ?? '' });
  const recorded = status.trigger ?? cause.trigger;
  const trigger = isCauseSettled(status, snapshot.now) ? recorded : refine(recorded, intent, host);

  const guest = findGuest(vmOf(maintenance), management);
  const tenant = tenantOf(maintenance, management);
  const policy = tenant ? policyOf(tenant, snapshot, guest?.pool) : settings.policyDefaults;
  const hostIsGone = hostName !== undefined && !host;
  const cluster = observations.access.state === 'Connected' ? observations.access.cluster : undefined;
  const providerID = status.prior?.providerID ?? guest?.providerID;
  const named = cluster?.nodes.get({ name: guest?.nodeName ?? status.guestNode ?? '' });

  return {
    ...snapshot,
    ...observations,
    maintenance,
    status: reviseDeadline(status, policy),
    cause,
    trigger,
    vm,
    vmi,
    intent,
    force: forceOf(maintenance, intent !== undefined && hasGraceCutShort(vmi, vm)),
    host,
    hostIsGone,
    hostIsClosed:
      hostIsGone ||
      isUnderMaintenance(hostName, management) ||
      isCordoned(host) ||
      hasDrainTaint(host, settings.drainTaints) ||
      (maintenance.spec.dryRun && trigger === 'HostMaintenance'),
    guest,
    tenant,
    policy,
    cluster,
    // A Node that has just registered again has no provider ID yet, and already takes pods.
    node: cluster?.nodes.list().find(({ spec }) => providerID && spec?.providerID === providerID) ?? ownNode(named),
  };
}

const ownNode = (node: Node | undefined): Node | undefined => (node?.spec?.providerID ? undefined : node);

export const theVM = ({ maintenance }: GuestSnapshot): Subject => about('VirtualMachine', vmOf(maintenance));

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

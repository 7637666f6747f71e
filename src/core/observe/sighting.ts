// Under `protection: Observe` no gate stands in a VM's way, so what happened is read from the change to its instance.

import { controllerOf, isDeleting } from '../../api/object';
import type { GuestMaintenance, Treatment } from '../../api/ours/maintenance';
import type { Action, ObservedEvent, Trigger } from '../../api/ours/reasons';
import type { VirtualMachineInstance } from '../../api/upstream/kubevirt';
import { type NewOperation, newOperation, operationMoving } from '../gates/operations';
import { INTENT_TRIGGERS, observeGuest } from '../guests/snapshot';
import { chooseTreatment, whyMigrationIsUnsafe } from '../guests/treatment';
import type { Snapshot } from '../objects/cluster';
import { hasDrainTaint, isCordoned, isDeadHost } from '../objects/nodes';
import { isFinished } from '../objects/pods';
import { toTimestamp } from '../objects/units';
import { intentOf, isRunning, runStrategyOf } from '../objects/vms';
import type { Cause } from '../requests/records';
import { findGuest, isBeingRemoved, isTenantGoing, policyOf } from '../tenants/guest';

/** One change to an instance. `after` is absent if it has gone. */
export interface Change {
  before: VirtualMachineInstance;
  after?: VirtualMachineInstance;
}

/** The record to create, if an observed tenant's VM has just gone down or migrated unsafely, and not at our request. */
export function recordOfChange(change: Change, snapshot: Snapshot): NewOperation | undefined {
  const { before, after } = change;
  const { management, now } = snapshot;
  const host = before.status?.nodeName;
  const isStillUp = isRunning(after);
  if (!isRunning(before) || (isStillUp && after?.status?.nodeName === host)) return undefined;

  const guest = findGuest(before.metadata, management);
  if (!guest || isBeingRemoved(guest) || isTenantGoing(guest.tenant, management)) return undefined;
  const policy = policyOf(guest.tenant, snapshot);
  if (policy.protection !== 'Observe' || isOurDoing(before, management.maintenancesOf(before.metadata)))
    return undefined;
  if (isStillUp && !whyMigrationIsUnsafe(guest.tenant, policy, management)) return undefined;

  const trigger = triggerOf(change, snapshot);
  const event = eventOf(change, trigger, snapshot);
  const action = actionFor(trigger, event);
  const treatment = trigger === 'Outside' ? undefined : treatmentOf(before, action, { trigger, host }, snapshot);
  const cause = { trigger, sighting: { event, time: toTimestamp(now), treatment } };
  // An instance goes down once, but may leave the same host many times.
  const key = [before.metadata.uid, isStillUp ? after?.status?.migrationState?.migrationUid : 'down'].join();
  return { ...newOperation(before, { cause, action }, management), key };
}

/** Creation times are cut to whole seconds. */
const CREATION_PRECISION_MS = 1000;

/** One of these requests is moving the instance, or has taken it down: after a broken watch, the news of that comes late. */
export function isOurDoing(vmi: VirtualMachineInstance, maintenances: GuestMaintenance[]): boolean {
  const tookItDown = ({ status: { treatment, phaseTimes = {} } = {} }: GuestMaintenance): boolean =>
    treatment?.action !== 'LiveMigrate' &&
    (phaseTimes.Recovering ?? phaseTimes.Held) !== undefined &&
    Date.parse(phaseTimes.Moving ?? '') > Date.parse(vmi.metadata.creationTimestamp) + CREATION_PRECISION_MS;
  return operationMoving(vmi, { maintenancesOf: () => maintenances }) !== undefined || maintenances.some(tookItDown);
}

/** The trigger that a gate would have met. */
function triggerOf({ before, after }: Change, { management, settings }: Snapshot): Trigger {
  const hostName = before.status?.nodeName ?? '';
  const host = management.nodes.get({ name: hostName });
  const ofClosedHost = isCordoned(host) ? 'HostDrain' : hasDrainTaint(host, settings.drainTaints) && 'DrainTaint';
  if (isRunning(after)) return ofClosedHost || 'Migration';
  if (isDeadHost(host)) return 'Outside';

  const intent = intentOf(management.vms.get(before.metadata));
  if (intent) return INTENT_TRIGGERS[intent];
  if (before.status?.evacuationNodeName) return ofClosedHost || 'Eviction';
  if (!after || isDeleting(after)) return 'VMIDeletion';
  // A VM that crashes, or shuts itself down, leaves its launcher pod behind.
  const launchers = management.podsOn(hostName).filter((pod) => controllerOf(pod)?.uid === before.metadata.uid);
  const wasRemoved = launchers.length === 0 || launchers.some((pod) => isDeleting(pod) && !isFinished(pod));
  return wasRemoved ? ofClosedHost || 'LauncherDeletion' : 'Outside';
}

function eventOf({ before, after }: Change, trigger: Trigger, { management }: Snapshot): ObservedEvent {
  if (isRunning(after)) return 'Migrated';
  const vm = management.vms.get(before.metadata);
  const staysDown = trigger === 'VMStop' || trigger === 'VMDeletion' || (vm && runStrategyOf(vm) === 'Manual');
  return staysDown && trigger !== 'VMRestart' ? 'Stopped' : 'Restarted';
}

function actionFor(trigger: Trigger, event: ObservedEvent): Action {
  if (trigger === 'Migration') return 'LiveMigrate';
  if (trigger === 'HostDrain' || trigger === 'DrainTaint' || trigger === 'Eviction') return 'Auto';
  return event === 'Stopped' ? 'Stop' : 'Restart';
}

/** Chosen now, while the instance that it depends on is still known. */
function treatmentOf(vmi: VirtualMachineInstance, action: Action, cause: Cause, snapshot: Snapshot): Treatment {
  const ask = { target: vmi.metadata, action, cause, isPreview: true, status: {} };
  const access = { state: 'Connecting', since: snapshot.now } as const;
  return chooseTreatment({ ...observeGuest(ask, snapshot, { access, attempts: new Map() }), vmi });
}

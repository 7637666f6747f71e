import type { GuestStatus, Warning } from '../../api/ours/maintenance';
import { isLasting, planEvictions } from '../drain/evictions';
import { EVICT_ALL } from '../drain/pod-rules';
import { isDrainedForUpgrade } from '../objects/nodes';
import { parseDuration } from '../objects/units';
import { isLauncher } from '../objects/vms';
import { about, warn } from '../requests/findings';
import { DONE } from '../requests/waits';
import { hotplugMayStall } from './hotplug';
import { nowhereToDrainTo } from './prospects';
import { type GuestSnapshot, type GuestWait, keepsItsAddress, theGuest, theVM } from './snapshot';
import { needsDrain } from './stages';
import { policyAsksForDrain, whyMigrationIsUnsafe } from './treatment';

/** A little before the hour after which the machine-config operator calls a drain failed. */
const UPGRADE_PATIENCE_MS = 50 * 60_000;

/** Known from the first moment, so that nobody forces such a migration in the belief that it is harmless. */
export function unsafeMigrationCaution(snapshot: GuestSnapshot): Warning[] {
  const { tenant, policy, management, status } = snapshot;
  const unsafe = status.treatment?.action === 'LiveMigrate' && whyMigrationIsUnsafe(tenant, policy, management);
  return unsafe ? [warn('UnsafeMigration', theVM(snapshot), unsafe.reason)] : [];
}

/** What is worth knowing about the VM's treatment, apart from what the drain costs its pods. */
export function cautions(snapshot: GuestSnapshot): Warning[] {
  const stranded = !needsDrain(snapshot) && policyAsksForDrain(snapshot) && nowhereToDrainTo(snapshot);
  return [
    ...unsafeMigrationCaution(snapshot),
    ...(stranded ? [warn('MigratesUndrained', theVM(snapshot), stranded)] : []),
    ...stuckControlPlane(snapshot),
  ];
}

/** For a preview: the cautions, and what may come to pass and so does not belong in the record of what did. */
export const noteRisks: GuestWait = (snapshot) => {
  const { tenant, policy, status } = snapshot;
  const { action, drainFirst } = status.treatment ?? {};
  const { timeout, onTimeout } = policy.drain;
  const goesDown = action === 'Restart' || action === 'Stop';
  const isForced = onTimeout === 'Force' && parseDuration(timeout) && drainFirst && action !== 'DrainOnly';
  const hasPassthrough = tenant?.spec.platform.kubevirt?.baseDomainPassthrough;
  const warnings = [
    ...cautions(snapshot),
    ...(isForced ? [warn('ForcedAtDeadline', theVM(snapshot), timeout)] : []),
    ...(goesDown && hasPassthrough ? [warn('TrafficNotWithdrawn', theVM(snapshot))] : []),
    ...(goesDown && keepsItsAddress(snapshot) ? [warn('AddressNotRefreshed', theGuest(snapshot))] : []),
    ...(drainFirst && hotplugMayStall(snapshot) ? [warn('HotplugMayStall', theVM(snapshot))] : []),
  ];
  return { ...DONE, warnings };
};

/** The fields of the spec that the chosen treatment leaves without effect. */
export function ignoredFields({ request, target }: GuestSnapshot, { treatment }: GuestStatus): Warning[] {
  const { force, targetHost } = request?.spec ?? {};
  const staysPut = treatment?.action === 'DrainOnly';
  const goesDown = treatment?.action === 'Restart' || treatment?.action === 'Stop';
  return [
    ...(force && staysPut ? [warn('ForceIgnored', about('VirtualMachine', target))] : []),
    ...(targetHost && goesDown ? [warn('TargetHostIgnored', about('Node', { name: targetHost }))] : []),
  ];
}

/** An upgrade that has long been kept waiting for this VM is about to report a failure, which needs explaining. */
export const noteUpgradeCaution: GuestWait = ({ host, status, now }) => {
  const isAwaited = host && isDrainedForUpgrade(host) && (status.phase === 'Queued' || status.phase === 'Draining');
  if (!isAwaited) return DONE;
  const wakeAt = Date.parse(status.phaseTimes?.Queued ?? '') + UPGRADE_PATIENCE_MS;
  return {
    ...DONE,
    ...(now < wakeAt ? { wakeAt } : { warnings: [warn('UpgradeReportsFailure', about('Node', host))] }),
  };
};

/** These never pass through a gate, but they stall the host's drain all the same. */
function stuckControlPlane({ host, hostIsClosed, guest, management, now }: GuestSnapshot): Warning[] {
  if (!host || !hostIsClosed) return [];
  const { namespace } = guest?.machine.metadata ?? {};
  const pods = management
    .podsOn(host.metadata.name)
    .filter((pod) => pod.metadata.namespace === namespace && !isLauncher(pod));
  const { remaining } = planEvictions({
    cluster: management,
    inTenant: false,
    node: host,
    pods,
    rules: EVICT_ALL,
    attempts: new Map(),
    now,
  });
  return remaining.flatMap(({ pod, budget, blocker }) =>
    budget && blocker && isLasting(blocker)
      ? warn('ControlPlaneCannotLeave', about('PodDisruptionBudget', budget), pod.metadata.name)
      : [],
  );
}

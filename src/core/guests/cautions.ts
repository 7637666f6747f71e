import type { Treatment, Warning } from '../../api/maintenance';
import { isLasting, planEvictions } from '../drain/evictions';
import { about, warn } from '../findings';
import { isDrainedForUpgrade } from '../nodes';
import { parseDuration } from '../units';
import { isLauncher } from '../vms';
import type { Decision } from './decision';
import { hotplugMayStall } from './hotplug';
import { nowhereToDrainTo } from './prospects';
import { keepsItsAddress, type Situation, theGuest, theVM } from './situation';
import { policyAsksForDrain, whyMigrationIsUnsafe } from './treatment';

/** A little before the hour after which the machine-config operator calls a drain failed. */
const UPGRADE_PATIENCE_MS = 50 * 60_000;

/** What is worth knowing about the VM's treatment, apart from what the drain costs its pods. */
export function cautions(situation: Situation, { action, drainFirst }: Treatment): Warning[] {
  const { tenant, policy, fleet } = situation;
  const unsafe = action === 'LiveMigrate' && whyMigrationIsUnsafe(tenant, policy, fleet);
  const stranded = !drainFirst && policyAsksForDrain(situation) && nowhereToDrainTo(situation);
  return [
    ...(unsafe ? [warn('UnsafeMigration', theVM(situation), unsafe.reason)] : []),
    ...(stranded ? [warn('MigratesUndrained', theVM(situation), stranded)] : []),
    ...stuckControlPlane(situation),
  ];
}

/** What may come to pass, and so belongs in a preview but not in the record of what did. */
export function risks(situation: Situation, { action, drainFirst }: Treatment): Warning[] {
  const { tenant, policy } = situation;
  const { timeout, onTimeout } = policy.drain;
  const goesDown = action === 'Restart' || action === 'Stop';
  const isForced = onTimeout === 'Force' && parseDuration(timeout) && drainFirst && action !== 'DrainOnly';
  const hasPassthrough = tenant?.spec.platform.kubevirt?.baseDomainPassthrough;
  return [
    ...(isForced ? [warn('ForcedAtDeadline', theVM(situation), timeout)] : []),
    ...(goesDown && hasPassthrough ? [warn('TrafficNotWithdrawn', theVM(situation))] : []),
    ...(goesDown && keepsItsAddress(situation) ? [warn('AddressNotRefreshed', theGuest(situation))] : []),
    ...(drainFirst && hotplugMayStall(situation) ? [warn('HotplugMayStall', theVM(situation))] : []),
  ];
}

/** An upgrade that has long been kept waiting for this VM is about to report a failure, which needs explaining. */
export function upgradeCaution({ host, status, now }: Situation): Omit<Decision, 'phase'> {
  const isAwaited = host && isDrainedForUpgrade(host) && (status.phase === 'Queued' || status.phase === 'Draining');
  if (!isAwaited) return {};
  const wakeAt = Date.parse(status.phaseTimes?.Queued ?? '') + UPGRADE_PATIENCE_MS;
  return now < wakeAt ? { wakeAt } : { warnings: [warn('UpgradeReportsFailure', about('Node', host))] };
}

/** These never pass through a gate, but they stall the host's drain all the same. */
function stuckControlPlane({ host, hostIsClosed, guest, fleet, now }: Situation): Warning[] {
  if (!host || !hostIsClosed) return [];
  const { namespace } = guest?.machine.metadata ?? {};
  const pods = fleet
    .podsOn(host.metadata.name)
    .filter((pod) => pod.metadata.namespace === namespace && !isLauncher(pod));
  const rules = { emptyDir: 'Delete', unmanagedPods: 'Delete' } as const;
  const { remaining } = planEvictions({
    cluster: fleet,
    inTenant: false,
    node: host,
    pods,
    rules,
    attempts: new Map(),
    now,
  });
  return remaining.flatMap(({ pod, budget, obstacle }) =>
    budget && obstacle && isLasting(obstacle)
      ? warn('ControlPlaneCannotLeave', about('PodDisruptionBudget', budget), pod.metadata.name)
      : [],
  );
}

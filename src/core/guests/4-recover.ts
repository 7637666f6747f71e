import type { Node } from '../../api/kubernetes';
import { hasCondition, isDeleting } from '../../api/object';
import { type Obstacle, stuckOn, waitFor } from '../findings';
import { isCordonedByOthers } from '../holds';
import { hasReportedSince, isNodeReady } from '../nodes';
import { holdsSlot, maintenancesOfHost, oldestFirst, vmOf } from '../records';
import { parseDuration } from '../units';
import { hasEnded, isHalted, isRunning } from '../vms';
import { combine, type Decision } from './decision';
import { noteLoss } from './force';
import { holdGuest, holdMachine } from './marks';
import { isMigrating } from './migration';
import { prepareShutdown, restoreRunStrategy, startVM } from './run-strategy';
import { keepsItsAddress, type Situation, theGuest, theVM, unreachable } from './situation';

const isOriginal = ({ vmi, status }: Situation): boolean =>
  vmi !== undefined && vmi.metadata.uid === status.prior?.vmiUID;

/** Past this point there is nothing to cancel: the only way out is to bring the guest back. */
export const hasLeft = (situation: Situation): boolean =>
  !isOriginal(situation) ||
  !isRunning(situation.vmi) ||
  (situation.status.migrations !== undefined && situation.vmi?.status?.nodeName !== situation.status.fromHost) ||
  situation.status.migrations?.at(-1)?.phase === 'Succeeded';

/** Follows the VM down, holds it there if that was asked for, and awaits the guest's return. */
export function recover(situation: Situation): Decision {
  if (!wentUndrained(situation)) return follow(situation);
  if (situation.access.state === 'Connecting') return { phase: 'Moving' };
  return combine({ notes: noteLoss(situation) }, follow(situation));
}

/** A migration that needed no drain loses nothing, unless the VM goes down instead. */
function wentUndrained(situation: Situation): boolean {
  const { status, vmi } = situation;
  const wentDown = !isOriginal(situation) || !isRunning(vmi);
  return (
    (status.treatment?.drainFirst === true || wentDown) &&
    !hasCondition({ status }, 'Drained') &&
    !status.forced &&
    !status.phaseTimes?.Held &&
    !status.phaseTimes?.Recovering
  );
}

function follow(situation: Situation): Decision {
  const { vmi, status, intent } = situation;
  const holds = status.treatment?.drainFirst ? [...holdMachine(situation), ...holdGuest(situation)] : [];
  const isLive = vmi !== undefined && !hasEnded(vmi) && !isDeleting(vmi);

  // KubeVirt shows the new host a moment before the migration ends.
  if (isLive && isOriginal(situation) && isMigrating(situation)) return { phase: 'Moving' };
  // Its owner can still stop it while it shuts down for a restart.
  if (isOriginal(situation) && isDeleting(vmi)) {
    return combine(prepareShutdown(situation, 'Restart') ?? {}, { phase: 'Moving', steps: holdMachine(situation) });
  }
  if (status.treatment?.reason === 'DeletionRequested' || (intent === 'Delete' && !isLive)) {
    return { phase: status.phase ?? 'Moving', notes: { outcome: { reason: 'VirtualMachineDeleted' } } };
  }
  if (isLive || hasSuccessor(situation)) return awaitGuest(situation, holds);
  if (!staysDown(situation)) return combine({ steps: startVM(situation) }, awaitGuest(situation, holds));

  if (isDeleting(situation.maintenance)) return { phase: 'Held', notes: { outcome: { reason: 'RequestDeleted' } } };
  // Halted can go back as soon as no finished instance is there to make the Machine terminal.
  const halt = intent === 'Stop' && !vmi && status.prior?.runStrategy === 'Halted' ? restoreRunStrategy(situation) : [];
  return { phase: 'Held', steps: [...halt, ...holds] };
}

/** The VM came back and went down again, under another operation that now decides when it starts. */
const hasSuccessor = ({ maintenance, fleet }: Situation): boolean =>
  fleet
    .maintenancesOf(vmOf(maintenance))
    .some((other) => holdsSlot(other) && other.spec.action !== 'DrainOnly' && oldestFirst(maintenance, other) < 0);

function staysDown({ status, vm, maintenance, host, hostIsClosed, fleet }: Situation): boolean {
  if (isHalted(vm, status.prior?.runStrategy) || status.treatment?.reason === 'StopRequested') return true;
  if (status.treatment?.action !== 'Stop' || isDeleting(maintenance)) return false;
  if (status.treatment.reason !== 'PinnedToHost') return true;
  return hostIsClosed || !isNodeReady(host) || maintenancesOfHost(host?.metadata.name, fleet).length > 0;
}

function awaitGuest(situation: Situation, holds: Decision['steps']): Decision {
  const { status, policy, maintenance, vmi, now } = situation;
  const notes = { toHost: isRunning(vmi) ? vmi?.status?.nodeName : undefined };
  const obstacle = whyNotBack(situation);
  if (!obstacle) {
    // A recreated Node has lost the cordon that someone else had put on it, so ours has to be there to stay.
    const needsCordon =
      status.prior?.cordoned && situation.node && !isCordonedByOthers(situation.node) && holds?.length;
    if (needsCordon) return { phase: 'Recovering', notes, steps: holds };
    return { phase: 'Recovering', notes: { ...notes, outcome: { reason: 'GuestRecovered' } } };
  }

  const since = status.phaseTimes?.Recovering;
  const lateAt = (since ? Date.parse(since) : now) + (parseDuration(policy.recoveryTimeout) ?? 0);
  if (now >= lateAt && isDeleting(maintenance))
    return { phase: 'Recovering', notes: { outcome: { reason: 'RequestDeleted' } } };

  // Booting takes time and blocks nothing, until it has taken too long.
  const isBooting = obstacle.selfResolving && obstacle.reason !== 'AddressMismatch';
  const late = now >= lateAt ? [{ ...obstacle, selfResolving: false }] : [];
  const obstacles = [...unreachable(situation), ...(isBooting ? late : [obstacle])];
  return { phase: 'Recovering', notes, obstacles, steps: holds, wakeAt: now < lateAt ? lateAt : undefined };
}

function whyNotBack(situation: Situation): Obstacle | undefined {
  const { vm, vmi, node } = situation;
  if (!isRunning(vmi)) {
    const state = vm?.status?.printableStatus;
    return (/^(Err|CrashLoop|ImagePull)/.test(state ?? '') ? stuckOn : waitFor)(
      'VirtualMachineNotStarting',
      theVM(situation),
      state,
    );
  }
  if (!node || !isNodeReady(node) || !isFreshReport(situation, node))
    return waitFor('GuestNotReady', theGuest(situation));

  const actual = (vmi?.status?.interfaces ?? []).flatMap(({ ipAddress, ipAddresses = [] }) =>
    [ipAddress ?? [], ipAddresses].flat(),
  );
  const reported = (node.status?.addresses ?? [])
    .filter(({ type }) => type === 'InternalIP')
    .map(({ address }) => address);
  if (actual.length === 0 || reported.length === 0 || reported.some((address) => actual.includes(address)))
    return undefined;
  const report = keepsItsAddress(situation) ? stuckOn : waitFor;
  return report('AddressMismatch', theGuest(situation), `Node ${reported[0]}, VM ${actual[0]}`);
}

/** For up to 50 s after a VM stops, its Node still shows the Ready of the boot before. */
function isFreshReport(situation: Situation, node: Node): boolean {
  const { status, vmi } = situation;
  if (isOriginal(situation)) return true;
  if (status.prior?.bootID) return node.status?.nodeInfo?.bootID !== status.prior.bootID;
  return hasReportedSince(node, vmi?.metadata.creationTimestamp);
}

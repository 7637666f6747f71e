import type { Node } from '../../api/upstream/kubernetes';
import { hasCondition, isDeleting } from '../../api/object';
import { type Blocker, stuckOn, waitFor } from '../requests/findings';
import { isCordonedByOthers } from '../objects/holds';
import { hasReportedSince, isNodeReady } from '../objects/nodes';
import { holdsSlot, maintenancesOfHost, oldestFirst, vmOf } from '../requests/records';
import { parseDuration } from '../objects/units';
import { hasEnded, isHalted, isRunning } from '../objects/vms';
import { combine, type Decision } from './decision';
import { noteLoss } from './force';
import { holdGuest, holdMachine } from './node-changes';
import { isMigrating } from './migration';
import { prepareShutdown, restoreRunStrategy, startVM } from './run-strategy';
import { keepsItsAddress, type GuestSnapshot, theGuest, theVM, unreachable } from './snapshot';

const isOriginal = ({ vmi, status }: GuestSnapshot): boolean =>
  vmi !== undefined && vmi.metadata.uid === status.prior?.vmiUID;

/** Past this point there is nothing to cancel: the only way out is to bring the guest back. */
export const hasLeft = (snapshot: GuestSnapshot): boolean =>
  !isOriginal(snapshot) ||
  !isRunning(snapshot.vmi) ||
  (snapshot.status.migrations !== undefined && snapshot.vmi?.status?.nodeName !== snapshot.status.fromHost) ||
  snapshot.status.migrations?.at(-1)?.phase === 'Succeeded';

/** Follows the VM down, holds it there if that was asked for, and awaits the guest's return. */
export function recover(snapshot: GuestSnapshot): Decision {
  if (!wentUndrained(snapshot)) return follow(snapshot);
  if (snapshot.access.state === 'Connecting') return { phase: 'Moving' };
  return combine({ notes: noteLoss(snapshot) }, follow(snapshot));
}

/** A migration that needed no drain loses nothing, unless the VM goes down instead. */
function wentUndrained(snapshot: GuestSnapshot): boolean {
  const { status, vmi } = snapshot;
  const wentDown = !isOriginal(snapshot) || !isRunning(vmi);
  return (
    (status.treatment?.drainFirst === true || wentDown) &&
    !hasCondition({ status }, 'Drained') &&
    !status.forced &&
    !status.phaseTimes?.Held &&
    !status.phaseTimes?.Recovering
  );
}

function follow(snapshot: GuestSnapshot): Decision {
  const { vmi, status, intent } = snapshot;
  const holds = status.treatment?.drainFirst ? [...holdMachine(snapshot), ...holdGuest(snapshot)] : [];
  const isLive = vmi !== undefined && !hasEnded(vmi) && !isDeleting(vmi);

  // KubeVirt shows the new host a moment before the migration ends.
  if (isLive && isOriginal(snapshot) && isMigrating(snapshot)) return { phase: 'Moving' };
  // Its owner can still stop it while it shuts down for a restart.
  if (isOriginal(snapshot) && isDeleting(vmi)) {
    return combine(prepareShutdown(snapshot, 'Restart') ?? {}, { phase: 'Moving', steps: holdMachine(snapshot) });
  }
  if (status.treatment?.reason === 'DeletionRequested' || (intent === 'Delete' && !isLive)) {
    return { phase: status.phase ?? 'Moving', notes: { outcome: { reason: 'VirtualMachineDeleted' } } };
  }
  if (isLive || hasSuccessor(snapshot)) return awaitGuest(snapshot, holds);
  if (!staysDown(snapshot)) return combine({ steps: startVM(snapshot) }, awaitGuest(snapshot, holds));

  if (isDeleting(snapshot.maintenance)) return { phase: 'Held', notes: { outcome: { reason: 'RequestDeleted' } } };
  // Halted can go back as soon as no finished instance is there to make the Machine terminal.
  const halt = intent === 'Stop' && !vmi && status.prior?.runStrategy === 'Halted' ? restoreRunStrategy(snapshot) : [];
  return { phase: 'Held', steps: [...halt, ...holds] };
}

/** The VM came back and went down again, under another operation that now decides when it starts. */
const hasSuccessor = ({ maintenance, management }: GuestSnapshot): boolean =>
  management
    .maintenancesOf(vmOf(maintenance))
    .some((other) => holdsSlot(other) && other.spec.action !== 'DrainOnly' && oldestFirst(maintenance, other) < 0);

function staysDown({ status, vm, maintenance, host, hostIsClosed, management }: GuestSnapshot): boolean {
  if (isHalted(vm, status.prior?.runStrategy) || status.treatment?.reason === 'StopRequested') return true;
  if (status.treatment?.action !== 'Stop' || isDeleting(maintenance)) return false;
  if (status.treatment.reason !== 'PinnedToHost') return true;
  return hostIsClosed || !isNodeReady(host) || maintenancesOfHost(host?.metadata.name, management).length > 0;
}

function awaitGuest(snapshot: GuestSnapshot, holds: Decision['steps']): Decision {
  const { status, policy, maintenance, vmi, now } = snapshot;
  const notes = { toHost: isRunning(vmi) ? vmi?.status?.nodeName : undefined };
  const blocker = whyNotBack(snapshot);
  if (!blocker) {
    // A recreated Node has lost the cordon that someone else had put on it, so ours has to be there to stay.
    const needsCordon = status.prior?.cordoned && snapshot.node && !isCordonedByOthers(snapshot.node) && holds?.length;
    if (needsCordon) return { phase: 'Recovering', notes, steps: holds };
    return { phase: 'Recovering', notes: { ...notes, outcome: { reason: 'GuestRecovered' } } };
  }

  const since = status.phaseTimes?.Recovering;
  const lateAt = (since ? Date.parse(since) : now) + (parseDuration(policy.recoveryTimeout) ?? 0);
  if (now >= lateAt && isDeleting(maintenance))
    return { phase: 'Recovering', notes: { outcome: { reason: 'RequestDeleted' } } };

  // Booting takes time and blocks nothing, until it has taken too long.
  const isBooting = blocker.selfResolving && blocker.reason !== 'AddressMismatch';
  const late = now >= lateAt ? [{ ...blocker, selfResolving: false }] : [];
  const blockers = [...unreachable(snapshot), ...(isBooting ? late : [blocker])];
  return { phase: 'Recovering', notes, blockers, steps: holds, wakeAt: now < lateAt ? lateAt : undefined };
}

function whyNotBack(snapshot: GuestSnapshot): Blocker | undefined {
  const { vm, vmi, node } = snapshot;
  if (!isRunning(vmi)) {
    const state = vm?.status?.printableStatus;
    return (/^(Err|CrashLoop|ImagePull)/.test(state ?? '') ? stuckOn : waitFor)(
      'VirtualMachineNotStarting',
      theVM(snapshot),
      state,
    );
  }
  if (!node || !isNodeReady(node) || !isFreshReport(snapshot, node))
    return waitFor('GuestNotReady', theGuest(snapshot));

  const actual = (vmi?.status?.interfaces ?? []).flatMap(({ ipAddress, ipAddresses = [] }) =>
    [ipAddress ?? [], ipAddresses].flat(),
  );
  const reported = (node.status?.addresses ?? [])
    .filter(({ type }) => type === 'InternalIP')
    .map(({ address }) => address);
  if (actual.length === 0 || reported.length === 0 || reported.some((address) => actual.includes(address)))
    return undefined;
  const report = keepsItsAddress(snapshot) ? stuckOn : waitFor;
  return report('AddressMismatch', theGuest(snapshot), `Node ${reported[0]}, VM ${actual[0]}`);
}

/** For up to 50 s after a VM stops, its Node still shows the Ready of the boot before. */
function isFreshReport(snapshot: GuestSnapshot, node: Node): boolean {
  const { status, vmi } = snapshot;
  if (isOriginal(snapshot)) return true;
  if (status.prior?.bootID) return node.status?.nodeInfo?.bootID !== status.prior.bootID;
  return hasReportedSince(node, vmi?.metadata.creationTimestamp);
}

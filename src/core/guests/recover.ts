import { hasCondition, isDeleting } from '../../api/object';
import type { Node } from '../../api/upstream/kubernetes';
import { isCordonedByOthers } from '../objects/holds';
import { hasReportedSince, isNodeReady } from '../objects/nodes';
import { parseDuration } from '../objects/units';
import { hasEnded, isHalted, isRunning, runStrategyOf } from '../objects/vms';
import { type Blocker, stuckOn, waitFor } from '../requests/findings';
import { holdsSlot, maintenancesOfHost } from '../requests/records';
import { combine, DONE } from '../requests/waits';
import { lossOf } from './force';
import { holdGuest, holdMachine } from './node-changes';
import { prepareShutdown, restoreRunStrategy, startVM } from './run-strategy';
import { onceSlow } from './slowness';
import {
  type GuestSnapshot,
  type GuestWait,
  isAhead,
  isAnother,
  keepsItsAddress,
  theGuest,
  theVM,
  unreachable,
} from './snapshot';
import { isOriginal, needsDrain } from './stages';
import type { GuestStep } from './steps';
import { migratesSafely } from './treatment';

const isUp = ({ vmi }: GuestSnapshot): boolean => vmi !== undefined && !hasEnded(vmi) && !isDeleting(vmi);

/** The holds that keep a drained guest closed, and its Machine safe, while the VM is away. */
const keepHolds = (snapshot: GuestSnapshot): GuestStep[] =>
  needsDrain(snapshot) ? [...holdMachine(snapshot), ...holdGuest(snapshot)] : [];

export const noteLoss: GuestWait = (snapshot) => {
  const moving = { phase: 'Moving' } as const;
  if (!wentUndrained(snapshot)) return { ...DONE, notes: moving };
  return snapshot.access.state === 'Connecting'
    ? { notes: moving }
    : { ...DONE, notes: { ...moving, ...lossOf(snapshot) } };
};

/** A safe migration loses nothing, drained or not, unless the VM goes down instead. */
function wentUndrained(snapshot: GuestSnapshot): boolean {
  const { status, vmi } = snapshot;
  const wentDown = !isOriginal(snapshot) || !isRunning(vmi);
  const isOnRecord = status.forced !== undefined && status.forced.podCount !== 0;
  const isPast = (status.phaseTimes?.Held ?? status.phaseTimes?.Recovering) !== undefined;
  const isHarmful = wentDown || (needsDrain(snapshot) && !migratesSafely(snapshot));
  return isHarmful && !hasCondition({ status }, 'Drained') && !isOnRecord && !isPast;
}

export const awaitShutdown: GuestWait = (snapshot) => {
  const since = isOriginal(snapshot) ? snapshot.vmi?.metadata.deletionTimestamp : undefined;
  if (!since) return DONE;
  const stopping = onceSlow(waitFor('VirtualMachineNotStopping', theVM(snapshot)), since, snapshot);
  // Its owner can still stop it while it shuts down for a restart.
  return combine(prepareShutdown(snapshot, 'Restart'), { ...stopping, steps: holdMachine(snapshot) });
};

export const noteDeletion: GuestWait = (snapshot) => {
  const isDeleted =
    snapshot.status.treatment?.reason === 'DeletionRequested' || (snapshot.intent === 'Delete' && !isUp(snapshot));
  return isDeleted ? { notes: { outcome: { reason: 'VirtualMachineDeleted' } } } : DONE;
};

/** Keeps a VM down for as long as that is wanted, and then starts it. */
export const holdStoppedVM: GuestWait = (snapshot) => {
  const { endedAs } = snapshot;
  if (isUp(snapshot) || hasSuccessor(snapshot)) return DONE;
  if (!staysDown(snapshot)) return { ...DONE, steps: startVM(snapshot) };
  const removal = removeCrashed(snapshot);
  if (removal.length > 0) return { steps: [...keepHolds(snapshot), ...removal] };
  if (endedAs) return { notes: { phase: 'Held', outcome: { reason: endedAs } } };
  const restore = mayHaltAgain(snapshot) || hasFailedToStart(snapshot) ? restoreRunStrategy(snapshot) : [];
  return { notes: { phase: 'Held' }, steps: [...restore, ...keepHolds(snapshot)] };
};

/** A VM that is to stay down can crash before we stop it. Under Manual nothing else removes its instance. */
function removeCrashed(snapshot: GuestSnapshot): GuestStep[] {
  const { vm, vmi } = snapshot;
  const isLeftOver = vm && vmi && runStrategyOf(vm) === 'Manual' && isOriginal(snapshot) && !isDeleting(vmi);
  return isLeftOver ? [{ do: 'DeleteInstance', vmi }] : [];
}

/** Halted can go back as soon as no finished instance is there to make the Machine terminal. */
const mayHaltAgain = ({ intent, vmi, status }: GuestSnapshot): boolean =>
  intent === 'Stop' && !vmi && status.prior?.runStrategy === 'Halted';

/** Its owner stopped it and started it again. The owner's strategy would retry that start, and our Manual does not. */
function hasFailedToStart(snapshot: GuestSnapshot): boolean {
  const { vmi, status, intent } = snapshot;
  const hasCrashed = vmi?.status?.phase === 'Failed' && !isDeleting(vmi) && !isOriginal(snapshot);
  return hasCrashed && !intent && status.treatment?.reason === 'StopRequested';
}

/** The VM came back and went down again, under another operation that now decides when it starts. */
const hasSuccessor = (snapshot: GuestSnapshot): boolean =>
  snapshot.management
    .maintenancesOf(snapshot.target)
    .some(
      (other) =>
        holdsSlot(other) &&
        other.spec.action !== 'DrainOnly' &&
        isAnother(other, snapshot) &&
        !isAhead(other, snapshot),
    );

function staysDown({ status, vm, endedAs, host, hostIsClosed, management }: GuestSnapshot): boolean {
  if (isHalted(vm, status.prior?.runStrategy) || status.treatment?.reason === 'StopRequested') return true;
  if (status.treatment?.action !== 'Stop' || endedAs) return false;
  if (status.treatment.reason !== 'PinnedToHost') return true;
  return hostIsClosed || !isNodeReady(host) || maintenancesOfHost(host?.metadata.name, management).length > 0;
}

export const awaitGuest: GuestWait = (snapshot) => {
  const { status, policy, endedAs, vmi, node, now } = snapshot;
  const notes = { phase: 'Recovering', toHost: isRunning(vmi) ? vmi?.status?.nodeName : undefined } as const;
  const steps = keepHolds(snapshot);
  const blocker = whyNotBack(snapshot);
  if (!blocker) {
    // A recreated Node has lost the cordon that someone else had put on it, so ours has to be there to stay.
    const needsCordon = status.prior?.cordoned && node && !isCordonedByOthers(node) && steps.length > 0;
    return needsCordon ? { notes, steps } : { notes: { ...notes, outcome: { reason: 'GuestRecovered' } } };
  }

  const lateAt =
    (Date.parse(status.phaseTimes?.Recovering ?? '') || now) + (parseDuration(policy.recoveryTimeout) ?? 0);
  if (now >= lateAt && endedAs) return { notes: { ...notes, outcome: { reason: endedAs } } };

  // Booting takes time and blocks nothing, until it has taken too long.
  const isBooting = blocker.selfResolving && blocker.reason !== 'AddressMismatch';
  const late = now >= lateAt ? [{ ...blocker, selfResolving: false }] : [];
  const blockers = [...unreachable(snapshot), ...(isBooting ? late : [blocker])];
  return { notes, blockers, steps, wakeAt: now < lateAt ? lateAt : undefined };
};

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

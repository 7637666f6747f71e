import type { Node } from '../../api/upstream/kubernetes';
import { migrationUnderWay, runStrategyOf } from '../objects/vms';
import { claimsOnRoom, nextLauncher, openHosts, type Way, withoutRepeats } from '../placement/launchers';
import { findMisfits } from '../placement/misfits';
import { about, type Blocker, stuckOn } from '../requests/findings';
import { isActive, slotHoldersFirst } from '../requests/records';
import { blockedBy } from '../requests/waits';
import { type GuestSnapshot, type GuestWait, isAhead, theVM } from './snapshot';

/** The room that was there before the drain may be gone. Only a person may strand a VM knowingly. */
export const awaitDestination: GuestWait = (snapshot) =>
  blockedBy(destinationBlockers(snapshot).filter(({ reason }) => reason !== 'NoRoom' || !snapshot.force));

/** Why the VM could not go where its treatment sends it. */
export function destinationBlockers(snapshot: GuestSnapshot): Blocker[] {
  const { request, vm, status, hostIsClosed } = snapshot;
  const strategy = status.prior?.runStrategy ?? (vm && runStrategyOf(vm));
  switch (status.treatment?.action) {
    case 'Wait':
      return [stuckOn('CannotMigrate', theVM(snapshot), status.treatment.reason)];
    case 'Restart':
      if (strategy === 'Once' || strategy === 'WaitAsReceiver')
        return [stuckOn('CannotRestart', theVM(snapshot), strategy)];
      return hostIsClosed ? lackOfRoom(snapshot, 'Restart', openHosts(snapshot)) : [];
    case 'LiveMigrate':
      return request?.spec.targetHost
        ? targetHostBlockers(snapshot, request.spec.targetHost)
        : lackOfRoom(snapshot, 'LiveMigrate', openHosts(snapshot));
    default:
      return [];
  }
}

function targetHostBlockers(snapshot: GuestSnapshot, name: string): Blocker[] {
  const host = snapshot.management.nodes.get({ name });
  const refuse = (why?: string): Blocker => stuckOn('TargetHostUnavailable', about('Node', { name }), why);
  if (!host) return [refuse('there is no such host')];
  if (name === snapshot.vmi?.status?.nodeName) return [refuse('the VM is there already')];
  if (!openHosts(snapshot).includes(host)) return [refuse('it is cordoned, tainted or not Ready')];
  return lackOfRoom(snapshot, 'LiveMigrate', [host]).map(({ detail }) => refuse(detail));
}

function lackOfRoom(snapshot: GuestSnapshot, way: Way, hosts: Node[]): Blocker[] {
  const { target, vmi, management, leavingFirst = [] } = snapshot;
  const launcher = vmi && nextLauncher(vmi, way, management);
  // A target pod, placed or not, is the scheduler's own answer.
  if (!launcher || migrationUnderWay(target, management)) return [];
  // The VMs that go first take their room first, so that no two count on the same space.
  const earlier = management
    .unfinishedMaintenances()
    .filter((other) => isActive(other) && isAhead(other, snapshot, slotHoldersFirst));
  const claims = withoutRepeats([...claimsOnRoom(earlier, management), ...leavingFirst]).filter(
    ({ metadata }) => metadata.uid !== launcher.metadata.uid,
  );
  const misfits = findMisfits([...claims, launcher], hosts, management);
  return misfits.has(launcher) ? [stuckOn('NoRoom', theVM(snapshot), misfits.get(launcher))] : [];
}

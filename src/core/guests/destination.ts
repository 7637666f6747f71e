import { keyOf } from '../../api/object';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import type { Node, Pod } from '../../api/upstream/kubernetes';
import type { VirtualMachineInstance } from '../../api/upstream/kubevirt';
import type { ManagementCluster, Snapshot } from '../objects/cluster';
import { migrationUnderWay, runStrategyOf } from '../objects/vms';
import { claimsOnRoom, nextLauncher, openHosts, type Way, withoutRepeats } from '../placement/launchers';
import { remembered } from '../placement/layout';
import { findMisfits } from '../placement/misfits';
import { about, type Blocker, stuckOn } from '../requests/findings';
import { isActive, slotHoldersFirst } from '../requests/records';
import { blockedBy } from '../requests/waits';
import { type Exodus, type GuestSnapshot, type GuestWait, type Homeless, isAhead, theVM } from './snapshot';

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
  const { target, vmi, management, exodus } = snapshot;
  const launcher = vmi && nextLauncher(vmi, way, management);
  // A target pod, placed or not, is the scheduler's own answer.
  if (!launcher || migrationUnderWay(target, management)) return [];
  const isEarlier = (other: GuestMaintenance): boolean => isAhead(other, snapshot, slotHoldersFirst);
  const homeless = exodus?.homeless(way) ?? homelessAmong([launcher], isEarlier, hosts, management);
  const { uid } = launcher.metadata;
  return homeless.has(uid) ? [stuckOn('NoRoom', theVM(snapshot), homeless.get(uid))] : [];
}

/** The VMs that go first take their room first, so that no two count on the same space. */
function homelessAmong(
  launchers: Pod[],
  isEarlier: (other: GuestMaintenance) => boolean,
  hosts: Node[],
  management: ManagementCluster,
): Homeless {
  const own = new Set(launchers.map(({ metadata }) => metadata.uid));
  const earlier = management.unfinishedMaintenances().filter((other) => isActive(other) && isEarlier(other));
  const claims = withoutRepeats(claimsOnRoom(earlier, management)).filter(({ metadata }) => !own.has(metadata.uid));
  const misfits = findMisfits([...claims, ...launchers], hosts, management);
  return new Map([...misfits].map(([{ metadata }, why]) => [metadata.uid, why]));
}

/** One rehearsal serves all the VMs, and is made when the first of them asks. */
export function exodusOf(vmis: VirtualMachineInstance[], snapshot: Snapshot): Exodus {
  const { management } = snapshot;
  const launchersOf = (some: VirtualMachineInstance[], way: Way): Pod[] =>
    some.flatMap((vmi) => nextLauncher(vmi, way, management) ?? []);
  const rehearsals = new Map<Way, Homeless>();
  return {
    homeless: (way) =>
      remembered(rehearsals, way, () =>
        homelessAmong(launchersOf(vmis, way), () => true, openHosts(snapshot), management),
      ),
    launchersBefore: ({ metadata }) =>
      launchersOf(
        vmis.filter((other) => keyOf(other.metadata).localeCompare(keyOf(metadata)) < 0),
        'Restart',
      ),
  };
}

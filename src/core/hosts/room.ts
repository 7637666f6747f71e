import type { Node, Pod } from '../../api/upstream/kubernetes';
import type { Snapshot } from '../objects/cluster';
import { about, type Blocker, stuckOn, waitFor } from '../requests/findings';
import { findGuest } from '../tenants/guest';
import { claimsOnRoom, isPinnedToHost, nextLauncher, openHosts, withoutRepeats } from '../placement/launchers';
import { findMisfits } from '../placement/misfits';
import { isActive, isUnderMaintenance } from '../requests/records';
import { instanceOf, isRunning, migrationUnderWay } from '../objects/vms';
import { fateOf } from './occupants';

/** The launchers of the VMs that need another host once this one is closed. */
const leaversOf = ({ metadata }: Node, { management }: Snapshot): Pod[] =>
  management
    .vmisOn(metadata.name)
    .filter((vmi) => isRunning(vmi) && (findGuest(vmi.metadata, management) || fateOf(vmi) === 'Migrates'))
    .filter((vmi) => !isPinnedToHost(vmi, management) && !migrationUnderWay(vmi.metadata, management))
    .flatMap((vmi) => nextLauncher(vmi, 'Restart', management) ?? []);

/**
 * Hosts take turns: one stays open while closing it would leave its own VMs, or those of a host that is being emptied,
 * nowhere to go. A VM that would have no room even then holds up nothing here. Its own maintenance reports that, and
 * can be forced.
 */
export function lackOfTurn(host: Node, snapshot: Snapshot): Blocker[] {
  const { management } = snapshot;
  const closed = management.nodes
    .list()
    .filter((other) => other !== host && isUnderMaintenance(other.metadata.name, management));
  const claims = claimsOnRoom(management.unfinishedMaintenances().filter(isActive), management);
  const theirs = withoutRepeats([...claims, ...closed.flatMap((other) => leaversOf(other, snapshot))]).filter(
    ({ spec }) => spec.nodeName !== host.metadata.name,
  );
  if (closed.length + theirs.length === 0) return [];

  const open = openHosts(snapshot);
  const others = open.filter((other) => other !== host);
  const ours = leaversOf(host, snapshot);
  const stranded = findMisfits([...theirs, ...ours], others, management);
  if (stranded.size === 0) return [];

  const hopeless = new Set([
    ...findMisfits(theirs, open, management).keys(),
    ...findMisfits(ours, [...others, ...closed], management).keys(),
  ]);
  const savable = [...stranded].filter(([pod]) => !hopeless.has(pod));
  if (savable.length === 0) return [];

  // With no host closed, the room is taken only by VMs that are restarting or migrating where they are.
  const closedHosts = management.nodes.list().filter((other) => {
    const isLeft = theirs.some(({ spec }) => spec.nodeName === other.metadata.name);
    return closed.includes(other) || (isLeft && !open.includes(other));
  });
  const report = closedHosts.length > 0 ? stuckOn : waitFor;
  return [
    ...closedHosts.map((other) => stuckOn('WaitingForHost', about('Node', other))),
    ...savable.map(([pod, why]) => report('NoRoom', about('VirtualMachine', instanceOf(pod, management) ?? pod), why)),
  ];
}

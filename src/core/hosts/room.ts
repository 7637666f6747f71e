import type { Node, Pod } from '../../api/kubernetes';
import type { World } from '../cluster';
import { about, type Obstacle, stuckOn, waitFor } from '../findings';
import { findGuest } from '../guest';
import { claimsOnRoom, isPinnedToHost, nextLauncher, openHosts, withoutRepeats } from '../launchers';
import { findMisfits } from '../placement/misfits';
import { isActive, isUnderMaintenance } from '../records';
import { instanceOf, isRunning, migrationUnderWay } from '../vms';
import { fateOf } from './occupants';

/** The launchers of the VMs that need another host once this one is closed. */
const leaversOf = ({ metadata }: Node, { fleet }: World): Pod[] =>
  fleet
    .vmisOn(metadata.name)
    .filter((vmi) => isRunning(vmi) && (findGuest(vmi.metadata, fleet) || fateOf(vmi) === 'Migrates'))
    .filter((vmi) => !isPinnedToHost(vmi, fleet) && !migrationUnderWay(vmi.metadata, fleet))
    .flatMap((vmi) => nextLauncher(vmi, 'Restart', fleet) ?? []);

/**
 * Hosts take turns: one stays open while closing it would leave its own VMs, or those of a host that is being emptied,
 * nowhere to go. A VM that would have no room even then holds up nothing here. Its own maintenance reports that, and
 * can be forced.
 */
export function lackOfTurn(host: Node, world: World): Obstacle[] {
  const { fleet } = world;
  const closed = fleet.nodes.list().filter((other) => other !== host && isUnderMaintenance(other.metadata.name, fleet));
  const claims = claimsOnRoom(fleet.unfinishedMaintenances().filter(isActive), fleet);
  const theirs = withoutRepeats([...claims, ...closed.flatMap((other) => leaversOf(other, world))]).filter(
    ({ spec }) => spec.nodeName !== host.metadata.name,
  );
  if (closed.length + theirs.length === 0) return [];

  const open = openHosts(world);
  const others = open.filter((other) => other !== host);
  const ours = leaversOf(host, world);
  const stranded = findMisfits([...theirs, ...ours], others, fleet);
  if (stranded.size === 0) return [];

  const hopeless = new Set([
    ...findMisfits(theirs, open, fleet).keys(),
    ...findMisfits(ours, [...others, ...closed], fleet).keys(),
  ]);
  const savable = [...stranded].filter(([pod]) => !hopeless.has(pod));
  if (savable.length === 0) return [];

  // With no host closed, the room is taken only by VMs that are restarting or migrating where they are.
  const closedHosts = fleet.nodes.list().filter((other) => {
    const isLeft = theirs.some(({ spec }) => spec.nodeName === other.metadata.name);
    return closed.includes(other) || (isLeft && !open.includes(other));
  });
  const report = closedHosts.length > 0 ? stuckOn : waitFor;
  return [
    ...closedHosts.map((other) => stuckOn('WaitingForHost', about('Node', other))),
    ...savable.map(([pod, why]) => report('NoRoom', about('VirtualMachine', instanceOf(pod, fleet) ?? pod), why)),
  ];
}

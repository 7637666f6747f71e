import type { StoredBlocker, GuestMaintenance, HostMaintenance } from '../../api/ours/maintenance';

const blockersOf = ({ status }: GuestMaintenance | HostMaintenance): StoredBlocker[] => status?.blockers ?? [];

/** A drain may take all the time that its policy gives it, and has an alert of its own after that. */
function answersToDeadline(maintenance: GuestMaintenance, now: number): boolean {
  const { phase, deadline = '' } = maintenance.status ?? {};
  const isReported = blockersOf(maintenance).some(({ reason }) => reason === 'DeadlineExceeded');
  return phase === 'Draining' && (now < Date.parse(deadline) || isReported);
}

/** By reason, the age in seconds of the oldest blocker that no deadline watches. */
export function stallsOf(hosts: HostMaintenance[], guests: GuestMaintenance[], now: number): Map<string, number> {
  const blockers = [
    // A host's status repeats its guests' blockers, each with its tenant.
    ...hosts.flatMap(blockersOf).filter(({ tenant }) => !tenant),
    ...guests.filter((guest) => !answersToDeadline(guest, now)).flatMap(blockersOf),
  ];
  const ages = new Map<string, number>();
  for (const { reason, since } of blockers) {
    ages.set(reason, Math.max(ages.get(reason) ?? 0, Math.round((now - Date.parse(since)) / 1000)));
  }
  return ages;
}

import { keyOf, type Ref, toRef } from '../../api/object';
import type { GuestMaintenance, GuestStatus, HostGuest, StoredBlocker } from '../../api/ours/maintenance';
import { FINAL_PHASES } from '../../api/ours/reasons';
import { operationMoving } from '../gates/operations';
import { inTenantsName } from '../requests/findings';
import { holdsSlot, vmOf } from '../requests/records';
import { DONE, withNotes } from '../requests/waits';
import { findGuest } from '../tenants/guest';
import type { HostSnapshot, HostWait } from './snapshot';

export const vmOfRow = ({ namespace, virtualMachine }: HostGuest): Ref => ({ namespace, name: virtualMachine });

export const byName = (a: Ref, b: Ref): number => keyOf(a).localeCompare(keyOf(b));

export function toRow(
  { namespace = '', name }: Ref,
  { phase = 'Queued', tenant, treatment, pods, forced }: GuestStatus = {},
): HostGuest {
  const { source, by, reason, time, podCount } = forced ?? {};
  const summary = source && time ? { source, by, reason, time, podCount } : undefined;
  return { namespace, virtualMachine: name, phase, tenant, treatment, pods, forced: summary };
}

const rowOf = (maintenance: GuestMaintenance): HostGuest => ({
  ...toRow(vmOf(maintenance), maintenance.status),
  maintenance: maintenance.metadata.name,
});

export const maintenancesOfRows = ({ status, management }: HostSnapshot): GuestMaintenance[] =>
  (status.guests ?? []).flatMap(
    ({ namespace, maintenance: name = '' }) => management.guestMaintenances.get({ namespace, name }) ?? [],
  );

/** Lists the guests that are on the host now and those that have left it during this maintenance, with their blockers. */
export const noteGuests: HostWait = (snapshot) => {
  const { hostName, status, management } = snapshot;
  if (!status.startedAt) return DONE;
  const rows = new Map<string, HostGuest>();
  const put = (row: HostGuest): unknown => rows.set(keyOf(vmOfRow(row)), row);

  // Where the record has expired or been deleted, nothing more will happen to the guest.
  for (const row of status.guests ?? []) put({ ...row, phase: row.phase === 'Succeeded' ? row.phase : 'Cancelled' });
  maintenancesOfRows(snapshot).map(rowOf).forEach(put);
  for (const vmi of status.endedAt ? management.vmisOn(hostName) : snapshot.occupants().guests) {
    const maintenance = operationMoving(vmi, management);
    const tenant = findGuest(vmi.metadata, management)?.tenant;
    if (maintenance) put(rowOf(maintenance));
    else if (!status.endedAt) put(toRow(vmi.metadata, { tenant: tenant && toRef(tenant) }));
  }

  const notes = { guests: [...rows.values()].sort((a, b) => byName(vmOfRow(a), vmOfRow(b))) };
  const maintenances = maintenancesOfRows(withNotes(snapshot, notes));
  return { ...DONE, notes, blockers: blockersOfGuests(maintenances.map((one) => one.status)) };
};

const hasLeftHost = ({ phase }: HostGuest): boolean => !['Planned', 'Queued', 'Draining', 'Moving'].includes(phase);

export const guestsOnHost = (guests: HostGuest[]): HostGuest[] => guests.filter((guest) => !hasLeftHost(guest));

/** How many of the host's guests are out of service, under this maintenance or under any other that holds them. */
export function countGuestsAway({ hostName, status: { guests = [] }, management }: HostSnapshot): number {
  const listed = new Set(guests.map((row) => keyOf(vmOfRow(row))));
  const others = management
    .unfinishedMaintenances()
    .filter(holdsSlot)
    .filter(
      (one) => one.status?.fromHost === hostName || (one.status?.phase === 'Held' && listed.has(keyOf(vmOf(one)))),
    );
  const unfinished = guests.filter(({ phase }) => !FINAL_PHASES.some((final) => final === phase));
  return new Set([...unfinished.map(vmOfRow), ...others.map(vmOf)].map(keyOf)).size;
}

/** The guests' blockers, as their host reports them. */
export const blockersOfGuests = (guests: (GuestStatus | HostGuest | undefined)[]): StoredBlocker[] =>
  guests.flatMap((guest) => guest?.blockers?.map((blocker) => inTenantsName(blocker, guest.tenant)) ?? []);

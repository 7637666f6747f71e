import { keyOf, type Ref, toRef } from '../../api/object';
import type { GuestMaintenance, GuestStatus, HostGuest, StoredBlocker } from '../../api/ours/maintenance';
import { FINAL_PHASES } from '../../api/ours/reasons';
import { operationMoving } from '../gates/operations';
import { previewGuest } from '../guests/plan';
import { type Ask, observeGuest } from '../guests/snapshot';
import { nextLauncher } from '../placement/launchers';
import { condense, inTenantsName, toBlockers } from '../requests/findings';
import { type Cause, holdsSlot, vmOf } from '../requests/records';
import { DONE, withNotes } from '../requests/waits';
import { findGuest } from '../tenants/guest';
import type { HostSnapshot, HostWait } from './snapshot';

/** Shared among a preview's guests, so that a full host's plan stays far below etcd's limit. */
const MAX_PREVIEW_FINDINGS = 400;

const vmOfRow = ({ namespace, virtualMachine }: HostGuest): Ref => ({ namespace, name: virtualMachine });

const byName = (a: Ref, b: Ref): number => keyOf(a).localeCompare(keyOf(b));

function toRow(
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

/** Runs each guest's own waits, as if the host were closed. */
export const previewGuests: HostWait = (snapshot) => {
  const { request, hostName, management, withTenant, now } = snapshot;
  const vmis = snapshot.occupants().guests.toSorted((a, b) => byName(a.metadata, b.metadata));
  const launchers = vmis.map((vmi) => nextLauncher(vmi, 'Restart', management));
  const limit = Math.max(1, Math.floor(MAX_PREVIEW_FINDINGS / 2 / vmis.length));

  const previews = vmis.flatMap((vmi, index) => {
    const { namespace, name, uid } = vmi.metadata;
    const tenant = findGuest(vmi.metadata, management)?.tenant;
    if (!tenant) return [];
    const cause: Cause = { trigger: 'HostMaintenance', vmiUID: uid, host: hostName };
    const ask: Ask = { target: { namespace, name }, action: 'Auto', cause, isPreview: true, status: {} };
    const leavingFirst = launchers.slice(0, index).flatMap((launcher) => launcher ?? []);
    const previous = request?.status?.guests?.find((row) => keyOf(vmOfRow(row)) === keyOf(ask.target));
    return withTenant(tenant, (access) => {
      const observations = { access, attempts: new Map(), leavingFirst };
      const { notes, blockers = [], warnings = [] } = previewGuest(observeGuest(ask, snapshot, observations));
      const row = {
        ...toRow(ask.target, notes),
        blockers: toBlockers(blockers, previous?.blockers, now).slice(0, limit),
        warnings: condense(warnings).slice(0, limit),
      };
      return { row, isConnecting: access.state === 'Connecting' };
    });
  });
  const guests = previews.map(({ row }) => row);
  const isConnecting = previews.some((preview) => preview.isConnecting);
  return { ...DONE, notes: { guests, isConnecting }, blockers: blockersOfGuests(guests) };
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
const blockersOfGuests = (guests: (GuestStatus | HostGuest | undefined)[]): StoredBlocker[] =>
  guests.flatMap((guest) => guest?.blockers?.map((blocker) => inTenantsName(blocker, guest.tenant)) ?? []);

import type { StoredBlocker, GuestMaintenance } from '../../api/ours/maintenance';
import type { Ref } from '../../api/object';
import { isUnfinished } from '../../core/records/maintenance';

const idOf = ({ reason, object }: StoredBlocker): string =>
  [reason, object?.kind, object?.namespace, object?.name].join('/');

/** A host's status mixes its guests' blockers with its own. Their records say which VM, and so which tenant. */
export function blockersOf(guests: GuestMaintenance[], ofHost: StoredBlocker[] = []): (StoredBlocker & { vm?: Ref })[] {
  const ofGuests = guests
    .filter(isUnfinished)
    .flatMap(({ metadata: { namespace }, spec, status }) =>
      (status?.blockers ?? []).map((blocker) => ({ ...blocker, vm: { namespace, name: spec.virtualMachineName } })),
    );
  const known = new Set(ofGuests.map(idOf));
  return [...ofHost.filter((blocker) => !known.has(idOf(blocker))), ...ofGuests];
}

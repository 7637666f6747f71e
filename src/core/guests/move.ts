import type { Treatment } from '../../api/ours/maintenance';
import { isCordoned } from '../objects/nodes';
import { isUnderMaintenance } from '../requests/records';
import type { Decision } from './decision';
import { destinationBlockers } from './destination';
import { migrate } from './migration';
import { prepareShutdown } from './run-strategy';
import type { GuestSnapshot } from './snapshot';

/** The phase Moving is the release that the gates look for, and this is the only way into it. */
export function move(snapshot: GuestSnapshot, treatment: Treatment): Decision {
  const { vmi, force, host, management } = snapshot;
  if (treatment.action === 'DrainOnly') return { phase: 'Held' };

  // medik8s uncordons a host that we hold. Until we have closed it again, the VM could come straight back to it.
  if (host && !isCordoned(host) && isUnderMaintenance(host.metadata.name, management)) return { phase: 'Draining' };

  // The room that was there before the drain may be gone. Only a person may strand a VM knowingly.
  const blockers = destinationBlockers(snapshot, treatment).filter(({ reason }) => reason !== 'NoRoom' || !force);
  if (blockers.length > 0 || !vmi) return { phase: 'Draining', blockers };
  if (treatment.action === 'LiveMigrate') return migrate(snapshot);

  // Deleting by UID, unlike KubeVirt's restart, can be repeated without restarting the VM twice.
  return prepareShutdown(snapshot, treatment.action) ?? { phase: 'Moving', steps: [{ do: 'DeleteInstance', vmi }] };
}

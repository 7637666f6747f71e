import type { Treatment } from '../../api/maintenance';
import { isCordoned } from '../nodes';
import { isUnderMaintenance } from '../records';
import type { Decision } from './decision';
import { destinationObstacles } from './destination';
import { migrate } from './migration';
import { prepareShutdown } from './run-strategy';
import type { Situation } from './situation';

/** The phase Moving is the release that the gates look for, and this is the only way into it. */
export function move(situation: Situation, treatment: Treatment): Decision {
  const { vmi, force, host, fleet } = situation;
  if (treatment.action === 'DrainOnly') return { phase: 'Held' };

  // medik8s uncordons a host that we hold. Until we have closed it again, the VM could come straight back to it.
  if (host && !isCordoned(host) && isUnderMaintenance(host.metadata.name, fleet)) return { phase: 'Draining' };

  // The room that was there before the drain may be gone. Only a person may strand a VM knowingly.
  const obstacles = destinationObstacles(situation, treatment).filter(({ reason }) => reason !== 'NoRoom' || !force);
  if (obstacles.length > 0 || !vmi) return { phase: 'Draining', obstacles };
  if (treatment.action === 'LiveMigrate') return migrate(situation);

  // Deleting by UID, unlike KubeVirt's restart, can be repeated without restarting the VM twice.
  return prepareShutdown(situation, treatment.action) ?? { phase: 'Moving', steps: [{ do: 'DeleteInstance', vmi }] };
}

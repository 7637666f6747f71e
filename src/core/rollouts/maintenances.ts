// The HostMaintenances that the stored turns call for.

import { CONTROLLER_NAME } from '../requests/records';
import { doneAfter } from '../requests/waits';
import { isUnderWay, maintenanceOf, type RolloutStep, type RolloutWait } from './snapshot';

export const askForHosts: RolloutWait = ({ request, status }) => {
  const { reason, endWhen } = request.spec;
  return doneAfter(
    status.hosts.flatMap(({ name: nodeName, phase, maintenance: name, maintenanceUID }): RolloutStep[] =>
      phase === 'Starting' && name && !maintenanceUID
        ? [{ do: 'CreateMaintenance', name, spec: { nodeName, reason, endWhen, dryRun: false } }]
        : [],
    ),
  );
};

export const giveHostsBack: RolloutWait = (snapshot) =>
  doneAfter(
    snapshot.status.hosts.filter(isUnderWay).flatMap((row): RolloutStep[] => {
      const maintenance = row.phase !== 'Returning' && (row.skipped ?? row.retry) && maintenanceOf(row, snapshot);
      return maintenance ? [{ do: 'EndMaintenance', maintenance, by: snapshot.status.endedBy ?? CONTROLLER_NAME }] : [];
    }),
  );

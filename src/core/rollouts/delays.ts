// The hosts that have to wait for a tenant: its notice is not over, or it has postponed the work.

import { toRef } from '../../api/object';
import type { RolloutBlocker } from '../../api/ours/rollouts';
import { foreseeTreatment } from '../guests/treatment';
import { announcementOn, delayOf } from '../notices/announcement';
import { idOfRollout } from '../notices/work';
import { isRunning } from '../objects/vms';
import { inTenantsName } from '../requests/findings';
import { isActive } from '../requests/records';
import { findGuest, policyOf } from '../tenants/guest';
import type { RolloutSnapshot } from './snapshot';

export interface Delay {
  blocker: Omit<RolloutBlocker, 'since'>;
  until: number;
}

export function delaysOn(host: string, snapshot: RolloutSnapshot): Delay[] {
  const { request, management, now } = snapshot;
  return management
    .vmisOn(host)
    .filter(isRunning)
    .flatMap(({ metadata }) => {
      const guest = findGuest(metadata, management);
      if (!guest) return [];
      const stored = announcementOn(guest.machine);
      // While other work has the guest, nobody announces ours. Its operation does, when its turn has come.
      const isTaken = stored
        ? stored.work !== idOfRollout(request.metadata.name)
        : management.maintenancesOf(metadata).some(isActive);
      if (isTaken) return [];
      const delay = delayOf(stored, guest.nodeName, policyOf(guest.tenant, snapshot), now);
      if (!delay || !foreseeTreatment(metadata, undefined, snapshot).drainFirst) return [];
      return { ...delay, blocker: { ...inTenantsName(delay.blocker, toRef(guest.tenant)), host } };
    });
}

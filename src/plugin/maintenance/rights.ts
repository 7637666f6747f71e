import type { Ref } from '../../api/object';
import { type GuestMaintenance, GuestMaintenances, HostMaintenances } from '../../api/ours/maintenance';
import type { Action } from '../../api/ours/reasons';
import { isForHost, type Maintenance, resourceOf, targetOf } from '../../core/records/maintenance';
import { rightsOverGuest, rightsOverHost, rightsOverVM } from '../../core/requests/rights';
import { accessTo, asAccess, type Rights } from '../shared/cluster/permissions';

export const rightsToMaintainHost = (host: string): Rights => [
  accessTo('create', HostMaintenances),
  ...rightsOverHost(host).map(asAccess),
];

/** Without an action, those that every action needs. */
export const rightsToMaintainGuest = (vm: Ref, action?: Action): Rights => [
  accessTo('create', GuestMaintenances, vm.namespace),
  ...(action ? rightsOverVM(vm, action) : []).map(asAccess),
];

/** The right to change the request, and those that it took to start it. */
export const rightsToChange = (record: Maintenance): Rights => [
  accessTo('patch', resourceOf(record), record.metadata.namespace, record.metadata.name),
  ...(isForHost(record) ? rightsOverHost(targetOf(record)) : rightsOverGuest(record)).map(asAccess),
];

export const rightsToForce = (record: GuestMaintenance): Rights => [
  accessTo('force', GuestMaintenances, record.metadata.namespace, record.metadata.name),
  ...rightsToChange(record),
];

import { isForHost, type Maintenance, resourceOf, targetOf } from '../../core/records/maintenance';
import { rightsOverGuest, rightsOverHost } from '../../core/requests/rights';
import { accessTo, asAccess, type Rights } from '../shared/cluster/permissions';

/** The right to change the request, and those that it took to start it. */
export const rightsToChange = (record: Maintenance): Rights => [
  accessTo('patch', resourceOf(record), record.metadata.namespace, record.metadata.name),
  ...(isForHost(record) ? rightsOverHost(targetOf(record)) : rightsOverGuest(record)).map(asAccess),
];

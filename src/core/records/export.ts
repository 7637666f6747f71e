import { keyOf, type KubeObject } from '../../api/object';
import { type CsvRow, formatCsv } from './csv';
import { finishedAt, forcesOf, guestStatusOf, isForHost, type Maintenance, resourceOf, targetOf } from './maintenance';
import { resultOf } from './summary';

export const withoutManagedFields = <T extends KubeObject>(object: T): T => ({
  ...object,
  metadata: { ...object.metadata, managedFields: undefined },
});

export const toList = (objects: KubeObject[]): { apiVersion: string; kind: string; items: KubeObject[] } => ({
  apiVersion: 'v1',
  kind: 'List',
  items: objects.map(withoutManagedFields),
});

export function toJson(records: Maintenance[]): string {
  const [only] = records.length === 1 ? records : [];
  return `${JSON.stringify(only ? withoutManagedFields(only) : toList(records), null, 2)}\n`;
}

/** Codes, not translations, so that a file reads the same whoever downloaded it. */
function rowOf(record: Maintenance): CsvRow {
  const { metadata, spec, status } = record;
  const guest = guestStatusOf(record);
  const forces = forcesOf(record);
  const ofEachForce = (field: 'vm' | 'source' | 'by' | 'reason' | 'podCount'): string | number | undefined =>
    forces.length > 1 ? forces.map((force) => force[field]).join('; ') : forces[0]?.[field];
  return {
    kind: resourceOf(record).kind,
    namespace: metadata.namespace,
    name: metadata.name,
    target: targetOf(record),
    tenant: guest.tenant && keyOf(guest.tenant),
    guestNode: guest.guestNode,
    trigger: guest.trigger,
    requester: status?.requester,
    reason: spec.reason,
    treatment: guest.treatment?.action,
    treatmentReason: guest.treatment?.reason,
    fromHost: guest.fromHost,
    toHost: guest.toHost,
    phase: status?.phase,
    outcome: guest.outcome?.reason,
    created: metadata.creationTimestamp,
    finished: finishedAt(record),
    pods: status?.pods?.total,
    podsRemaining: status?.pods?.remaining,
    blockers: status?.blockers?.map(({ reason }) => reason).join(' '),
    warnings: status?.warnings?.map(({ reason }) => reason).join(' '),
    forcedSource: ofEachForce('source'),
    forcedBy: ofEachForce('by'),
    forcedReason: ofEachForce('reason'),
    podsCutShort: ofEachForce('podCount'),
    forcedVMs: ofEachForce('vm'),
    endedBy: status?.endedBy,
    ended: status?.endedAt,
    safeToPowerOff: status && 'safeAt' in status ? status.safeAt : undefined,
    result: isForHost(record) ? undefined : resultOf(guest),
    observedEvent: guest.observed?.event,
    observedPods: guest.observed?.podCount,
  };
}

export const toCsv = (records: Maintenance[]): string => formatCsv(records.map(rowOf));

import { Timestamp } from '@openshift-console/dynamic-plugin-sdk';
import {
  finishedAt,
  guestStatusOf,
  isForHost,
  type Maintenance,
  resourceOf,
  targetOf,
  urgencyOf,
} from '../../core/records/maintenance';
import { Elapsed } from '../shared/Elapsed';
import type { Translate } from '../shared/i18n';
import { HostLink, TenantLink, VirtualMachineLink } from '../shared/ObjectLink';
import type { Column } from '../shared/PagedTable';
import { pathOf } from '../shared/paths';
import { Link } from '../shared/router';
import { Subtle } from '../shared/Subtle';
import { RecordStatus } from './PhaseLabel';
import { actionLabel, triggerLabel } from './text/labels';

type ColumnName = 'target' | 'tenant' | 'status' | 'treatment' | 'cause' | 'started' | 'details';

/** Each table of maintenance records picks its columns from these. */
export const recordColumns = (t: Translate): Record<ColumnName, Column<Maintenance>> => ({
  target: {
    title: t('Host or VM'),
    sortBy: targetOf,
    cell: (record) =>
      isForHost(record) ? (
        <HostLink name={targetOf(record)} />
      ) : (
        <VirtualMachineLink to={{ namespace: record.metadata.namespace, name: targetOf(record) }} />
      ),
  },
  tenant: {
    title: t('Tenant'),
    sortBy: (record) => guestStatusOf(record).tenant?.name ?? '',
    cell: (record) => <TenantLink to={guestStatusOf(record).tenant} />,
  },
  status: { title: t('Status'), sortBy: urgencyOf, cell: (record) => <RecordStatus record={record} /> },
  treatment: {
    title: t('Treatment'),
    cell: (record) => {
      const { treatment, observed, fromHost, toHost } = guestStatusOf(record);
      const action = treatment && actionLabel(t, treatment.action);
      return (
        <>
          {action && observed ? t('Would drain, then: {{action}}', { action }) : (action ?? '-')}
          <Subtle>{[fromHost, toHost].filter(Boolean).join(' → ')}</Subtle>
        </>
      );
    },
  },
  cause: {
    title: t('Reason'),
    cell: (record) => (
      <>
        <div className="guest-drain-clamp">
          {record.spec.reason ?? triggerLabel(t, guestStatusOf(record).trigger ?? 'Request')}
        </div>
        <Subtle>{record.status?.requester}</Subtle>
      </>
    ),
  },
  started: {
    title: t('Started'),
    sortBy: ({ metadata }) => Date.parse(metadata.creationTimestamp),
    cell: (record) => (
      <>
        <Timestamp timestamp={record.metadata.creationTimestamp} />
        {!guestStatusOf(record).observed && (
          <Subtle>
            {t('Duration')} <Elapsed since={record.metadata.creationTimestamp} until={finishedAt(record)} />
          </Subtle>
        )}
      </>
    ),
  },
  details: {
    title: t('Details'),
    isActions: true,
    cell: (record) => (
      <Link
        to={pathOf(resourceOf(record), record.metadata)}
        aria-label={t('Details of {{name}}', { name: record.metadata.name })}
      >
        {t('Details')}
      </Link>
    ),
  },
});

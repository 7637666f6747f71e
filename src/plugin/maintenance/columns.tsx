import { Timestamp } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { HostedClusters } from '../../api/hypershift';
import { Nodes } from '../../api/kubernetes';
import { VirtualMachines } from '../../api/kubevirt';
import type { GuestStatus } from '../../api/maintenance';
import { Elapsed } from '../shared/Elapsed';
import { type Translate, useT } from '../shared/i18n';
import { pathOf } from '../shared/models';
import { ObjectLink } from '../shared/ObjectLink';
import type { Column } from '../shared/PagedTable';
import { Subtle } from '../shared/Subtle';
import { blockerText } from '../text/findings';
import { actionLabel, outcomeLabel, triggerLabel } from '../text/labels';
import { PhaseLabel } from './PhaseLabel';
import { finishedAt, isActive, isForHost, type Maintenance, needsAction, resourceOf, TAB, targetOf } from './records';

export const guestStatusOf = (record: Maintenance): GuestStatus => (isForHost(record) ? {} : (record.status ?? {}));

/** Lower is more urgent. */
export function urgencyOf(record: Maintenance): number {
  if (needsAction(record)) return 0;
  if (!isActive(record)) return 3;
  return record.status?.blockers?.length ? 1 : 2;
}

/** The phase, and what it is waiting for or why it ended early. */
export function RecordStatus({ record }: { record: Maintenance }): ReactNode {
  const t = useT();
  const [blocker] = (isActive(record) && record.status?.blockers) || [];
  const { outcome, phase } = guestStatusOf(record);
  return (
    <>
      <PhaseLabel record={record} />
      {blocker && <Subtle>{blockerText(t, blocker.reason).title}</Subtle>}
      {outcome && (phase === 'Failed' || phase === 'Cancelled') && <Subtle>{outcomeLabel(t, outcome.reason)}</Subtle>}
    </>
  );
}

type ColumnName = 'target' | 'tenant' | 'status' | 'treatment' | 'cause' | 'started' | 'details';

/** Each table of maintenance records picks its columns from these. */
export const recordColumns = (t: Translate): Record<ColumnName, Column<Maintenance>> => ({
  target: {
    title: t('Host or VM'),
    sortBy: targetOf,
    cell: (record) => (
      <ObjectLink
        resource={isForHost(record) ? Nodes : VirtualMachines}
        to={{ namespace: record.metadata.namespace, name: targetOf(record) }}
        tab={TAB}
      />
    ),
  },
  tenant: {
    title: t('Tenant'),
    sortBy: (record) => guestStatusOf(record).tenant?.name ?? '',
    cell: (record) => <ObjectLink resource={HostedClusters} to={guestStatusOf(record).tenant} tab="node-pools" />,
  },
  status: { title: t('Status'), sortBy: urgencyOf, cell: (record) => <RecordStatus record={record} /> },
  treatment: {
    title: t('Treatment'),
    cell: (record) => {
      const { treatment, fromHost, toHost } = guestStatusOf(record);
      return (
        <>
          {treatment ? actionLabel(t, treatment.action) : '-'}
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
        <Subtle>
          {t('Duration')} <Elapsed since={record.metadata.creationTimestamp} until={finishedAt(record)} />
        </Subtle>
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

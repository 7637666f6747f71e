import type { ReactNode } from 'react';
import { keyOf } from '../../api/object';
import type { HostRollout, Receipt, ReceiptMove } from '../../api/ours/rollouts';
import { ForcedLabel, ForceSummary } from '../maintenance/PhaseLabel';
import { actionLabel, outcomeLabel } from '../maintenance/text/labels';
import { DownloadMenu } from '../shared/DownloadMenu';
import { useT } from '../shared/i18n';
import { TenantLink } from '../shared/ObjectLink';
import { PagedTable } from '../shared/PagedTable';
import { Section } from '../shared/Section';
import { Subtle } from '../shared/Subtle';
import { formatDuration } from '../shared/time';
import { receiptsToCsv, receiptsToJson } from './export';
import { forcesIn } from './rollouts';

function Download({
  rollout,
  receipts,
  tenant,
}: {
  rollout: HostRollout;
  receipts: Receipt[];
  tenant?: string;
}): ReactNode {
  const t = useT();
  return (
    <DownloadMenu
      name={`${rollout.metadata.name}-${tenant ?? 'receipts'}`}
      label={tenant ? undefined : t('Download all')}
      aria-label={tenant && `${t('Download')}: ${tenant}`}
      size={tenant ? 'sm' : undefined}
      json={() => receiptsToJson(rollout, receipts)}
      csv={() => receiptsToCsv(rollout, receipts)}
    />
  );
}

function Result({ move: { seconds, outcome, forced } }: { move: ReceiptMove }): ReactNode {
  const t = useT();
  const plain = seconds === undefined ? t('In progress') : t('Recovered');
  return (
    <>
      {outcome ? <div>{outcomeLabel(t, outcome)}</div> : !forced && plain}
      {forced && <ForcedLabel forces={[forced]} />}
      {forced && <ForceSummary forced={forced} />}
    </>
  );
}

/** What has happened to each tenant's VMs. */
export function Receipts({ rollout }: { rollout: HostRollout }): ReactNode {
  const t = useT();
  const receipts = rollout.status?.receipts ?? [];
  const moves = receipts
    .flatMap(({ tenant, moves }) => moves.map((move) => ({ ...move, tenant })))
    .sort((a, b) => Date.parse(a.startedAt) - Date.parse(b.startedAt));
  if (receipts.length === 0) return <Section title={t('Receipts')}>{t('No VM has moved.')}</Section>;
  return (
    <>
      <Section title={t('Receipts')} actions={<Download rollout={rollout} receipts={receipts} />}>
        <PagedTable
          label={t('Receipts')}
          rows={receipts}
          keyOf={({ tenant }) => keyOf(tenant)}
          columns={[
            { title: t('Tenant'), cell: ({ tenant }) => <TenantLink to={tenant} /> },
            {
              title: t('VM moves'),
              cell: ({ moves, incomplete }) => (
                <>
                  {moves.length}
                  {incomplete && <Subtle>{t('There were more than the receipt has room for.')}</Subtle>}
                </>
              ),
            },
            { title: t('Forced'), cell: (receipt) => forcesIn([receipt]).length },
            {
              title: t('Actions'),
              isActions: true,
              cell: (receipt) => <Download rollout={rollout} receipts={[receipt]} tenant={receipt.tenant.name} />,
            },
          ]}
        />
      </Section>
      <Section title={t('VM moves')}>
        <PagedTable
          label={t('VM moves')}
          rows={moves}
          keyOf={({ tenant, vm, startedAt }) => `${keyOf(tenant)}/${vm}/${startedAt}`}
          columns={[
            { title: t('VM'), sortBy: ({ vm }) => vm, cell: ({ vm }) => vm },
            { title: t('Tenant'), sortBy: ({ tenant }) => tenant.name, cell: ({ tenant }) => tenant.name },
            { title: t('Treatment'), cell: ({ action }) => actionLabel(t, action) },
            { title: t('Hosts'), cell: ({ from, to }) => [from, to].filter(Boolean).join(' → ') },
            {
              title: t('Duration'),
              cell: ({ seconds }) => (seconds === undefined ? '-' : formatDuration(t, seconds * 1000)),
            },
            { title: t('Status'), cell: (move) => <Result move={move} /> },
          ]}
        />
      </Section>
    </>
  );
}

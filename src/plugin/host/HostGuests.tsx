import type { ReactNode } from 'react';
import type { GuestMaintenance, HostGuest } from '../../api/ours/maintenance';
import { ForceSummary, GuestPhaseLabel, RecordStatus } from '../maintenance/PhaseLabel';
import { TreatmentSummary } from '../maintenance/TreatmentSummary';
import { useT } from '../shared/i18n';
import { TenantLink, VirtualMachineLink } from '../shared/ObjectLink';
import { PagedTable } from '../shared/PagedTable';
import { Section } from '../shared/Section';
import { GuestTimeline } from './GuestTimeline';

/** A VM as its host lists it, with its own record if it has one that the viewer may read. */
export type GuestRow = HostGuest & { record?: GuestMaintenance };

export function HostGuests({ rows }: { rows: GuestRow[] }): ReactNode {
  const t = useT();
  const records = rows.flatMap(({ record }) => record ?? []);
  if (rows.length === 0) return null;
  return (
    <>
      <Section title={t('Guests')}>
        <PagedTable
          label={t('Guests')}
          rows={rows}
          keyOf={({ namespace, virtualMachine, record }) => record?.metadata.uid ?? `${namespace}/${virtualMachine}`}
          columns={[
            {
              title: t('VM'),
              sortBy: ({ virtualMachine }) => virtualMachine,
              cell: ({ namespace, virtualMachine: name }) => <VirtualMachineLink to={{ namespace, name }} />,
            },
            {
              title: t('Tenant'),
              sortBy: ({ tenant }) => tenant?.name ?? '',
              cell: ({ tenant }) => <TenantLink to={tenant} />,
            },
            {
              title: t('Status'),
              cell: ({ record, phase, forced }) =>
                record ? (
                  <RecordStatus record={record} />
                ) : (
                  <>
                    <GuestPhaseLabel phase={phase} forced={forced} />
                    {forced && <ForceSummary forced={forced} />}
                  </>
                ),
            },
            { title: t('Treatment'), cell: ({ treatment }) => <TreatmentSummary treatment={treatment} /> },
            {
              title: t('Pods remaining'),
              cell: ({ pods, forced }) => (pods && !forced ? `${pods.remaining} / ${pods.total}` : '-'),
            },
            { title: t('To host'), cell: ({ record }) => record?.status?.toHost ?? '-' },
          ]}
        />
      </Section>
      {records.length > 0 && (
        <Section title={t('Timeline')}>
          <GuestTimeline records={records} />
        </Section>
      )}
    </>
  );
}

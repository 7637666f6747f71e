import { Timestamp } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import type { GuestMaintenance, GuestStatus } from '../../api/ours/maintenance';
import { DownloadRecords } from '../maintenance/DownloadRecords';
import { PhaseLabel } from '../maintenance/PhaseLabel';
import { describeObservedLoss, observedEventLabel, triggerLabel } from '../maintenance/text/labels';
import { TreatmentSummary } from '../maintenance/TreatmentSummary';
import { Facts } from '../shared/Facts';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { HostLink } from '../shared/ObjectLink';
import { Section } from '../shared/Section';
import { NameList } from '../shared/NameList';

interface Props {
  record: GuestMaintenance;
  observed: NonNullable<GuestStatus['observed']>;
  title: string;
}

/** A VM that went down while its tenant was only observed. Nothing was held or drained, so there are no steps to show. */
export function ObservedRecord({ record, observed, title }: Props): ReactNode {
  const t = useT();
  const { treatment, trigger, fromHost, expiresAt } = record.status ?? {};
  const download = <DownloadRecords name={record.metadata.name} records={[record]} />;
  return (
    <Section title={title} badge={<PhaseLabel record={record} />} actions={download}>
      <InlineAlert variant={observed.podCount === 0 ? 'info' : 'warning'} title={observedEventLabel(t, observed.event)}>
        <p>{t('Its tenant is only observed, so guest-drain held nothing and drained nothing.')}</p>
        <p>{describeObservedLoss(t, observed)}</p>
        <NameList names={observed.pods} total={observed.podCount} />
      </InlineAlert>
      <Facts
        facts={[
          [
            t('With protection on'),
            treatment ? (
              <>
                {treatment.drainFirst && t('Drain the guest, then:')}
                <TreatmentSummary treatment={treatment} />
              </>
            ) : (
              t('The same, since nothing can hold this')
            ),
          ],
          [t('Reason'), trigger && triggerLabel(t, trigger)],
          [t('Time'), <Timestamp timestamp={observed.time} />],
          [t('From host'), fromHost && <HostLink name={fromHost} />],
          [t('Record expires'), expiresAt && <Timestamp timestamp={expiresAt} simple />],
        ]}
      />
    </Section>
  );
}

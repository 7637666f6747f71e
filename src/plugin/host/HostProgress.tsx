import { Timestamp } from '@openshift-console/dynamic-plugin-sdk';
import { Progress } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { GuestMaintenances, type HostMaintenance } from '../../api/ours/maintenance';
import { keyOf } from '../../api/object';
import { EndButton } from '../actions/buttons';
import { DownloadMenu } from '../maintenance/DownloadMenu';
import { Findings } from '../maintenance/Findings';
import { PhaseLabel } from '../maintenance/PhaseLabel';
import { isSafeToPowerOff, needsAction } from '../maintenance/records';
import { Elapsed } from '../shared/Elapsed';
import { Facts } from '../shared/Facts';
import { useT } from '../shared/i18n';
import { Section } from '../shared/Section';
import { useList } from '../shared/watch';
import { blockersOf } from './blockers';
import { HostGuests } from './HostGuests';
import { Verdicts } from './Verdicts';

export function HostProgress({ record }: { record: HostMaintenance }): ReactNode {
  const t = useT();
  const { metadata, spec, status = {} } = record;
  const byKey = new Map(useList(GuestMaintenances).data.map((child) => [keyOf(child.metadata), child]));
  const rows = (status.guests ?? []).map((guest) => ({
    ...guest,
    record: byKey.get(`${guest.namespace}/${guest.maintenance}`),
  }));
  const children = rows.flatMap((row) => row.record ?? []);
  const actions = (
    <>
      <EndButton record={record} />
      <DownloadMenu name={metadata.name} records={[record, ...children]} />
    </>
  );
  return (
    <>
      <Section title={t('Maintenance')} badge={<PhaseLabel record={record} />} actions={actions}>
        <Verdicts record={record} />
        {!isSafeToPowerOff(record) && (
          <Progress
            title={t('Emptying the host')}
            size="sm"
            value={status.drainProgress ?? 0}
            variant={needsAction(record) ? 'danger' : undefined}
          />
        )}
        <Findings blockers={blockersOf(children, status.blockers)} warnings={status.warnings} />
        <Facts
          facts={[
            [t('Reason'), spec.reason],
            [t('Started by'), status.requester],
            [t('Started'), <Timestamp timestamp={metadata.creationTimestamp} />],
            [t('Duration'), <Elapsed since={metadata.creationTimestamp} />],
            [t('Other pods remaining'), status.pods && `${status.pods.remaining} / ${status.pods.total}`],
          ]}
        />
      </Section>
      <HostGuests rows={rows} />
    </>
  );
}

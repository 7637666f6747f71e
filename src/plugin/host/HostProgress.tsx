import { Timestamp } from '@openshift-console/dynamic-plugin-sdk';
import { Progress } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { keyOf } from '../../api/object';
import { ROLLOUT_LABEL } from '../../api/ours/labels';
import { GuestMaintenances, type HostMaintenance } from '../../api/ours/maintenance';
import { HostRollouts } from '../../api/ours/rollouts';
import {
  canBeEnded,
  finishedAt,
  forcesOf,
  isLoss,
  isSafeToPowerOff,
  isScheduled,
  isUnderWay,
  needsAction,
} from '../../core/records/maintenance';
import { DownloadRecords } from '../maintenance/DownloadRecords';
import { EndButton } from '../maintenance/EndButton';
import { Findings } from '../maintenance/Findings';
import { PhaseLabel } from '../maintenance/PhaseLabel';
import { describeForce, describeLoss, endWhenLabel } from '../maintenance/text/labels';
import { useList } from '../shared/cluster/watch';
import { Elapsed } from '../shared/Elapsed';
import { Facts } from '../shared/Facts';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { ObjectLink } from '../shared/ObjectLink';
import { Section } from '../shared/Section';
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
  const rollout = metadata.labels?.[ROLLOUT_LABEL];
  const isOff = status.blockers?.some(({ reason }) => reason === 'HostNotReady');
  const actions = (
    <>
      <EndButton record={record} />
      <DownloadRecords name={metadata.name} records={[record, ...children]} />
    </>
  );
  return (
    <>
      <Section title={t('Maintenance')} badge={<PhaseLabel record={record} />} actions={actions}>
        {isUnderWay(record) && !isOff && <Verdicts record={record} />}
        {canBeEnded(record) && !isScheduled(record) && !isSafeToPowerOff(record) && (
          <Progress
            title={t('Emptying the host')}
            size="sm"
            value={status.drainProgress ?? 0}
            variant={needsAction(record) ? 'danger' : undefined}
          />
        )}
        {forcesOf(record).map((force, index) => (
          <InlineAlert
            key={index}
            variant={isLoss(force) ? 'warning' : 'info'}
            title={`${force.vm}: ${describeForce(t, force)}`}
          >
            {force.reason && <p>{t('Reason: {{reason}}', { reason: force.reason })}</p>}
            <p>{describeLoss(t, force)}</p>
          </InlineAlert>
        ))}
        <Findings blockers={blockersOf(children, status.blockers)} warnings={status.warnings} />
        <Facts
          facts={[
            [t('Reason'), spec.reason],
            [t('Rollout'), rollout && <ObjectLink resource={HostRollouts} to={{ name: rollout }} />],
            [t('Started by'), status.requester],
            [t('Started'), <Timestamp timestamp={metadata.creationTimestamp} />],
            [t('Duration'), <Elapsed since={metadata.creationTimestamp} until={finishedAt(record)} />],
            [t('Ends'), canBeEnded(record) && endWhenLabel(t, spec.endWhen ?? 'Manual')],
            [t('Emptied'), status.safeAt && <Timestamp timestamp={status.safeAt} />],
            [t('Ended by'), status.endedBy],
            [t('Ended'), status.endedAt && <Timestamp timestamp={status.endedAt} />],
            [
              t('Other pods remaining'),
              canBeEnded(record) && status.pods && `${status.pods.remaining} / ${status.pods.total}`,
            ],
            [t('Record expires'), status.expiresAt && <Timestamp timestamp={status.expiresAt} simple />],
          ]}
        />
      </Section>
      <HostGuests rows={rows} />
    </>
  );
}

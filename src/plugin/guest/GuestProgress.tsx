import { Timestamp } from '@openshift-console/dynamic-plugin-sdk';
import { Progress } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import type { GuestMaintenance, GuestStatus } from '../../api/ours/maintenance';
import { OUTAGE_REASONS, OUTCOMES, type WarningReason } from '../../api/ours/reasons';
import { finishedAt, isReal, isScheduled, isUnderWay, isUnfinished, needsAction } from '../../core/records/maintenance';
import { DownloadRecords } from '../maintenance/DownloadRecords';
import { besideOutages, downtimeOfGuest } from '../maintenance/downtime';
import { EndButton } from '../maintenance/EndButton';
import { Findings } from '../maintenance/Findings';
import { Outages } from '../maintenance/Outages';
import { PhaseLabel } from '../maintenance/PhaseLabel';
import { outcomeLabel, triggerLabel } from '../maintenance/text/labels';
import { TreatmentSummary } from '../maintenance/TreatmentSummary';
import { Elapsed } from '../shared/Elapsed';
import { Facts } from '../shared/Facts';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { HostLink } from '../shared/ObjectLink';
import { Section } from '../shared/Section';
import { Subtle } from '../shared/Subtle';
import { formatDuration, useNow } from '../shared/time';
import { withDetail } from '../shared/vocabulary';
import { ExtendButton, ForceButton } from './buttons';
import { ForcedAlert } from './ForcedAlert';
import { ObservedRecord } from './ObservedRecord';
import { PhaseStepper } from './PhaseStepper';
import { RemainingPods } from './RemainingPods';

const OUTCOME_VARIANTS = { Succeeded: 'success', Cancelled: 'info', Failed: 'danger' } as const;

/** These warn of a passing gap, which is no news once the work is over. */
const FORECASTS: WarningReason[] = [
  ...OUTAGE_REASONS,
  'SingleReplica',
  'LocalVolume',
  'PodDoesNotFit',
  'SurgeWouldHelp',
  'NoticeFirst',
];

function Deadline({ deadline }: { deadline: string }): ReactNode {
  const t = useT();
  const left = Date.parse(deadline) - useNow();
  const time = formatDuration(t, Math.abs(left));
  return left > 0 ? t('In {{time}}', { time }) : t('Passed {{time}} ago', { time });
}

function Migrations({ migrations }: Required<Pick<GuestStatus, 'migrations'>>): ReactNode {
  return migrations.map(({ name, phase, message }) => (
    <div key={name}>
      {name}
      <Subtle>{[phase, message].filter(Boolean).join(': ')}</Subtle>
    </div>
  ));
}

/** One VM's maintenance: live while it runs, and its record afterwards. */
export function GuestProgress({ record, title }: { record: GuestMaintenance; title: string }): ReactNode {
  const t = useT();
  const { metadata, spec, status = {} } = record;
  if (status.observed) return <ObservedRecord record={record} observed={status.observed} title={title} />;

  const { phase, pods, outcome, deadline, migrations = [] } = status;
  const warnings = status.warnings?.filter(({ reason }) => !finishedAt(record) || !FORECASTS.includes(reason));
  const actions = (
    <>
      <ExtendButton record={record} />
      <ForceButton record={record} />
      <EndButton record={record} />
      <DownloadRecords name={metadata.name} records={[record]} />
    </>
  );
  return (
    <>
      <Section title={title} badge={<PhaseLabel record={record} />} actions={actions}>
        {isReal(record) && !isScheduled(record) && <PhaseStepper record={record} />}
        {isUnderWay(record) && (
          <Progress
            value={status.progress ?? 0}
            size="sm"
            variant={needsAction(record) ? 'danger' : undefined}
            title={t('Progress')}
            helperText={
              pods &&
              !status.forced &&
              t('{{gone}} of {{count}} pods have left', {
                gone: pods.total - pods.remaining,
                count: pods.total,
                defaultValue_one: '{{gone}} of {{count}} pod has left',
              })
            }
          />
        )}
        {outcome && !isUnfinished(record) && (
          <InlineAlert
            variant={status.forced && phase === 'Succeeded' ? 'info' : OUTCOME_VARIANTS[OUTCOMES[outcome.reason]]}
            title={withDetail(outcomeLabel(t, outcome.reason), outcome.detail)}
          />
        )}
        {status.forced && <ForcedAlert forced={status.forced} />}
        {!isReal(record) && !outcome && <Outages {...downtimeOfGuest(status)} />}
        <Findings
          blockers={status.blockers}
          warnings={isReal(record) ? warnings : besideOutages(warnings)}
          isPreview={!isReal(record)}
        />
        <Facts
          facts={[
            [t('Treatment'), status.treatment && <TreatmentSummary treatment={status.treatment} />],
            [t('Reason'), spec.reason],
            [
              t('Started by'),
              status.trigger && (
                <>
                  {triggerLabel(t, status.trigger)}
                  <Subtle>{status.requester}</Subtle>
                </>
              ),
            ],
            [t('Started'), <Timestamp timestamp={metadata.creationTimestamp} />],
            [
              t('Duration'),
              isReal(record) && <Elapsed since={metadata.creationTimestamp} until={finishedAt(record)} />,
            ],
            [t('Drain deadline'), phase === 'Draining' && deadline && <Deadline deadline={deadline} />],
            [t('Extended by'), spec.extendBy],
            [t('Ended by'), status.endedBy],
            [t('From host'), status.fromHost && <HostLink name={status.fromHost} />],
            [t('To host'), status.toHost && <HostLink name={status.toHost} />],
            [t('Chosen host'), !status.toHost && spec.targetHost && <HostLink name={spec.targetHost} />],
            [t('Migration attempts'), migrations.length > 0 && <Migrations migrations={migrations} />],
            [t('Record expires'), status.expiresAt && <Timestamp timestamp={status.expiresAt} simple />],
          ]}
        />
      </Section>
      {!finishedAt(record) && <RemainingPods status={status} />}
    </>
  );
}

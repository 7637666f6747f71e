import { Label } from '@patternfly/react-core';
import { EyeIcon, WrenchIcon } from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import type { GuestPhase, HostPhase } from '../../api/ours/reasons';
import { mainBlocker } from '../../core/requests/findings';
import {
  type Force,
  forcesOf,
  guestStatusOf,
  isEnding,
  isForHost,
  isLoss,
  isReal,
  isSafeToPowerOff,
  isScheduled,
  isUnderWay,
  type Maintenance,
  needsAction,
} from '../../core/records/maintenance';
import { SafeLabel } from '../host/SafeLabel';
import { AndMore } from '../shared/AndMore';
import { useT } from '../shared/i18n';
import { type Look, LOOKS } from '../shared/looks';
import { Subtle } from '../shared/Subtle';
import { formatTime } from '../shared/time';
import { blockerText } from './text/blockers';
import {
  describeForce,
  describeLoss,
  describeObservedLoss,
  guestPhaseLabel,
  hostPhaseLabel,
  observedEventLabel,
  outcomeLabel,
} from './text/labels';

const GUEST_LOOKS: Record<GuestPhase, Look> = {
  Planned: LOOKS.planned,
  Queued: LOOKS.waiting,
  Draining: LOOKS.working,
  Moving: LOOKS.working,
  Held: LOOKS.paused,
  Recovering: LOOKS.working,
  Succeeded: LOOKS.good,
  Cancelled: LOOKS.idle,
  Failed: LOOKS.failed,
  Observed: { color: 'purple', variant: 'outline', icon: <EyeIcon /> },
};

const HOST_LOOKS: Record<HostPhase, Look> = {
  Planned: LOOKS.planned,
  Running: LOOKS.working,
  Succeeded: { ...LOOKS.paused, icon: <WrenchIcon /> },
  Ending: LOOKS.working,
  Ended: LOOKS.good,
};

const MAX_LISTED = 3;

export function ForcedLabel({ forces }: { forces: Force[] }): ReactNode {
  const t = useT();
  return (
    <Label variant="outline" status={forces.some(isLoss) ? 'warning' : 'info'}>
      {forces.every(({ source }) => source === 'Outside') ? t('Cut short') : t('Forced')}
    </Label>
  );
}

/** For a guest's status, or its row in a host's. */
export function GuestPhaseLabel({ phase, forced }: { phase: GuestPhase; forced?: Force }): ReactNode {
  const t = useT();
  if (phase === 'Succeeded' && forced) return <ForcedLabel forces={[forced]} />;
  return <Label {...GUEST_LOOKS[phase]}>{guestPhaseLabel(t, phase)}</Label>;
}

/** The one thing to know about a maintenance, which is not always its phase. */
export function PhaseLabel({ record }: { record: Maintenance }): ReactNode {
  const t = useT();
  if (isEnding(record)) return <Label {...(needsAction(record) ? LOOKS.broken : LOOKS.working)}>{t('Ending')}</Label>;
  if (needsAction(record)) return <Label {...LOOKS.broken}>{t('Needs action')}</Label>;
  if (isScheduled(record)) return <Label {...LOOKS.waiting}>{t('Scheduled')}</Label>;
  if (!record.status?.phase) return <Label {...LOOKS.waiting}>{t('Pending')}</Label>;
  if (!isForHost(record)) return <GuestPhaseLabel phase={record.status.phase} forced={record.status.forced} />;

  const { phase, safeAt } = record.status;
  if (isSafeToPowerOff(record)) return <SafeLabel record={record} />;
  if (phase === 'Planned' && isReal(record)) return <Label {...LOOKS.waiting}>{t('Waiting')}</Label>;
  if (phase === 'Ended' && forcesOf(record).length > 0) return <ForcedLabel forces={forcesOf(record)} />;
  if (phase === 'Ended' && !safeAt) return <Label {...LOOKS.idle}>{t('Cancelled')}</Label>;
  return <Label {...HOST_LOOKS[phase]}>{hostPhaseLabel(t, phase)}</Label>;
}

export function ForceSummary({ forced }: { forced: Force }): ReactNode {
  const t = useT();
  return (
    <>
      <Subtle>{describeForce(t, forced)}</Subtle>
      <Subtle>{describeLoss(t, forced)}</Subtle>
    </>
  );
}

/** The phase, what it is waiting for or why it ended early, and who forced or ended it. */
export function RecordStatus({ record }: { record: Maintenance }): ReactNode {
  const t = useT();
  const blocker = isUnderWay(record) && mainBlocker(record.status?.blockers);
  const { outcome, phase, forced, observed } = guestStatusOf(record);
  const forces = isForHost(record) ? forcesOf(record) : [];
  const endedBy = record.status?.endedBy;
  return (
    <>
      <PhaseLabel record={record} />
      {isScheduled(record) && <Subtle>{formatTime(record.spec.notBefore ?? '')}</Subtle>}
      {blocker && <Subtle>{blockerText(t, blocker.reason).title}</Subtle>}
      {outcome && (phase === 'Failed' || phase === 'Cancelled') && <Subtle>{outcomeLabel(t, outcome.reason)}</Subtle>}
      {forced && <ForceSummary forced={forced} />}
      {observed && <Subtle>{observedEventLabel(t, observed.event)}</Subtle>}
      {observed && <Subtle>{describeObservedLoss(t, observed)}</Subtle>}
      {forces.slice(0, MAX_LISTED).map((force, index) => (
        <Subtle key={index}>
          {force.vm}: {describeForce(t, force)}
        </Subtle>
      ))}
      <AndMore total={forces.length} listed={MAX_LISTED} />
      {endedBy && <Subtle>{t('Ended by {{user}}', { user: endedBy })}</Subtle>}
    </>
  );
}

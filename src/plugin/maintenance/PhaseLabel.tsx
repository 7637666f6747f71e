import { Label } from '@patternfly/react-core';
import { WrenchIcon } from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import { isDeleting } from '../../api/object';
import type { GuestPhase, HostPhase } from '../../api/ours/reasons';
import { mainBlocker } from '../../core/requests/findings';
import { useT } from '../shared/i18n';
import { type Look, LOOKS } from '../shared/looks';
import { Subtle } from '../shared/Subtle';
import { guestStatusOf, isActive, isForHost, isSafeToPowerOff, type Maintenance, needsAction } from './records';
import { blockerText } from './text/blockers';
import { guestPhaseLabel, hostPhaseLabel, outcomeLabel } from './text/labels';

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
};

const HOST_LOOKS: Record<HostPhase, Look> = {
  Planned: LOOKS.planned,
  Running: LOOKS.working,
  Succeeded: { ...LOOKS.paused, icon: <WrenchIcon /> },
  Ending: LOOKS.working,
  Ended: LOOKS.idle,
};

export function GuestPhaseLabel({ phase }: { phase: GuestPhase }): ReactNode {
  return <Label {...GUEST_LOOKS[phase]}>{guestPhaseLabel(useT(), phase)}</Label>;
}

/** The one thing to know about a maintenance, which is not always its phase. */
export function PhaseLabel({ record }: { record: Maintenance }): ReactNode {
  const t = useT();
  if (needsAction(record)) return <Label {...LOOKS.broken}>{t('Needs action')}</Label>;
  if (isDeleting(record)) return <Label {...LOOKS.working}>{t('Ending')}</Label>;
  if (!record.status?.phase) return <Label {...LOOKS.waiting}>{t('Pending')}</Label>;
  if (isForHost(record)) {
    if (isSafeToPowerOff(record)) return <Label status="success">{t('Safe to power off')}</Label>;
    return <Label {...HOST_LOOKS[record.status.phase]}>{hostPhaseLabel(t, record.status.phase)}</Label>;
  }
  if (record.status.phase === 'Succeeded' && record.status.forced) {
    return (
      <Label status="warning" variant="outline">
        {t('Forced')}
      </Label>
    );
  }
  return <GuestPhaseLabel phase={record.status.phase} />;
}

/** The phase, and what it is waiting for or why it ended early. */
export function RecordStatus({ record }: { record: Maintenance }): ReactNode {
  const t = useT();
  const blocker = isActive(record) && mainBlocker(record.status?.blockers);
  const { outcome, phase } = guestStatusOf(record);
  return (
    <>
      <PhaseLabel record={record} />
      {blocker && <Subtle>{blockerText(t, blocker.reason).title}</Subtle>}
      {outcome && (phase === 'Failed' || phase === 'Cancelled') && <Subtle>{outcomeLabel(t, outcome.reason)}</Subtle>}
    </>
  );
}

import { Label, type LabelProps } from '@patternfly/react-core';
import {
  BanIcon,
  ClipboardListIcon,
  InProgressIcon,
  OutlinedClockIcon,
  PauseCircleIcon,
  WrenchIcon,
} from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import { isDeleting } from '../../api/object';
import type { GuestPhase, HostPhase } from '../../api/reasons';
import { useT } from '../shared/i18n';
import { Subtle } from '../shared/Subtle';
import { guestStatusOf, isActive, isForHost, isSafeToPowerOff, type Maintenance, needsAction } from './records';
import { blockerText } from './text/findings';
import { guestPhaseLabel, hostPhaseLabel, outcomeLabel } from './text/labels';

type Look = Pick<LabelProps, 'color' | 'status' | 'icon' | 'variant'>;

const working: Look = { color: 'blue', icon: <InProgressIcon /> };
const planned: Look = { icon: <ClipboardListIcon /> };

const GUEST_LOOKS: Record<GuestPhase, Look> = {
  Planned: planned,
  Queued: { icon: <OutlinedClockIcon /> },
  Draining: working,
  Moving: working,
  Held: { color: 'yellow', icon: <PauseCircleIcon /> },
  Recovering: working,
  Succeeded: { status: 'success', variant: 'outline' },
  Cancelled: { icon: <BanIcon />, variant: 'outline' },
  Failed: { status: 'danger', variant: 'outline' },
};

const HOST_LOOKS: Record<HostPhase, Look> = {
  Planned: planned,
  Running: working,
  Succeeded: { color: 'yellow', icon: <WrenchIcon /> },
  Ending: working,
};

export function GuestPhaseLabel({ phase }: { phase: GuestPhase }): ReactNode {
  return <Label {...GUEST_LOOKS[phase]}>{guestPhaseLabel(useT(), phase)}</Label>;
}

/** The one thing to know about a maintenance, which is not always its phase. */
export function PhaseLabel({ record }: { record: Maintenance }): ReactNode {
  const t = useT();
  if (needsAction(record)) return <Label status="danger">{t('Needs action')}</Label>;
  if (isDeleting(record)) return <Label {...working}>{t('Ending')}</Label>;
  if (!record.status?.phase) return <Label {...GUEST_LOOKS.Queued}>{t('Pending')}</Label>;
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

import { Label } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import type { RolloutPhase } from '../../api/ours/rollout-reasons';
import type { HostRollout } from '../../api/ours/rollouts';
import { ForcedLabel } from '../maintenance/PhaseLabel';
import { useT } from '../shared/i18n';
import { type Look, LOOKS } from '../shared/looks';
import { countHosts, forcesIn, isEnding, isUnderWay, needsAction } from './rollouts';
import { rolloutPhaseLabel } from './text';

const PHASE_LOOKS: Record<RolloutPhase, Look> = {
  Planned: LOOKS.planned,
  Pending: LOOKS.waiting,
  Running: LOOKS.working,
  Paused: LOOKS.paused,
  Ending: LOOKS.working,
  Succeeded: LOOKS.good,
  Ended: LOOKS.idle,
};

/** A rollout that skipped a host or forced a VM is no plain success. */
export function RolloutLabel({ rollout }: { rollout: HostRollout }): ReactNode {
  const t = useT();
  const { phase = 'Pending', receipts } = rollout.status ?? {};
  const forces = forcesIn(receipts);
  if (isEnding(rollout)) return <Label {...LOOKS.working}>{t('Ending')}</Label>;
  if (needsAction(rollout)) return <Label {...LOOKS.broken}>{t('Needs action')}</Label>;
  if (isUnderWay(rollout) && rollout.spec.paused) return <Label {...LOOKS.paused}>{t('Paused')}</Label>;
  if (phase === 'Succeeded' && countHosts(rollout, 'Skipped') > 0)
    return <Label {...LOOKS.worrying}>{t('Hosts skipped')}</Label>;
  if (phase === 'Succeeded' && forces.length > 0) return <ForcedLabel forces={forces} />;
  return <Label {...PHASE_LOOKS[phase]}>{rolloutPhaseLabel(t, phase)}</Label>;
}

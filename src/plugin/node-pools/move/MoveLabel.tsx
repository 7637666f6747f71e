import { Label } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import type { MovePhase } from '../../../api/ours/pool-reasons';
import type { NodePoolMove } from '../../../api/ours/pools';
import { isEnded } from '../../../core/requests/records';
import { useT } from '../../shared/i18n';
import { type Look, LOOKS } from '../../shared/looks';
import { movePhaseLabel } from '../text/moves';
import { faultsOf, isUnderWay } from './moves';

const PHASE_LOOKS: Record<MovePhase, Look> = {
  Planned: LOOKS.planned,
  Pending: LOOKS.waiting,
  Growing: LOOKS.working,
  Draining: LOOKS.working,
  Held: LOOKS.paused,
  Succeeded: LOOKS.good,
  Cancelled: LOOKS.idle,
  Failed: LOOKS.failed,
};

export function MoveLabel({ move }: { move: NodePoolMove }): ReactNode {
  const t = useT();
  const phase = move.status?.phase ?? 'Pending';
  if (isUnderWay(move)) {
    if (isEnded(move)) return <Label {...LOOKS.working}>{t('Cancelling')}</Label>;
    if (faultsOf(move).length > 0) return <Label {...LOOKS.broken}>{t('Needs action')}</Label>;
    if (move.spec.paused) return <Label {...LOOKS.paused}>{t('Paused')}</Label>;
  }
  return <Label {...PHASE_LOOKS[phase]}>{movePhaseLabel(t, phase)}</Label>;
}

import type { ReactNode } from 'react';
import type { MoveStatus } from '../../../api/ours/pools';
import { FindingList } from '../../shared/findings/FindingList';
import { moveBlockerText, moveWarningText } from '../text/moves';

export function MoveFindings({ status: { phase, blockers, warnings } }: { status: MoveStatus }): ReactNode {
  return (
    <FindingList
      // A pause is drawn as a wait: the person who must act already knows.
      blockers={blockers?.map((blocker) =>
        blocker.reason === 'Paused' ? { ...blocker, selfResolving: true } : blocker,
      )}
      warnings={warnings}
      isPreview={phase === 'Planned'}
      blockerText={moveBlockerText}
      warningText={moveWarningText}
    />
  );
}

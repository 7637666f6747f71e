import type { ReactNode } from 'react';
import type { RolloutBlocker, RolloutWarning } from '../../api/ours/rollouts';
import { FindingList, type FindingsProps } from '../shared/findings/FindingList';
import { rolloutBlockerText, rolloutWarningText } from './text';

export const RolloutFindings = (
  props: FindingsProps<RolloutBlocker['reason'], RolloutWarning['reason']>,
): ReactNode => <FindingList {...props} blockerText={rolloutBlockerText} warningText={rolloutWarningText} />;

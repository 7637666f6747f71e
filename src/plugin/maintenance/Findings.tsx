import type { ReactNode } from 'react';
import type { BlockerReason, WarningReason } from '../../api/ours/reasons';
import { FindingList, type FindingsProps } from '../shared/findings/FindingList';
import { blockerText } from './text/blockers';
import { warningText } from './text/warnings';

export const Findings = (props: FindingsProps<BlockerReason, WarningReason>): ReactNode => (
  <FindingList {...props} blockerText={blockerText} warningText={warningText} />
);

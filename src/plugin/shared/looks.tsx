import type { LabelProps } from '@patternfly/react-core';
import { BanIcon, InProgressIcon, OutlinedClockIcon, PauseCircleIcon } from '@patternfly/react-icons';

export type Look = Pick<LabelProps, 'color' | 'status' | 'icon' | 'variant'>;

/** The looks of status labels, for pools, nodes and moves alike. */
export const LOOKS = {
  good: { status: 'success', variant: 'outline' },
  working: { color: 'blue', icon: <InProgressIcon /> },
  waiting: { icon: <OutlinedClockIcon /> },
  paused: { color: 'yellow', icon: <PauseCircleIcon /> },
  worrying: { status: 'warning' },
  broken: { status: 'danger' },
  failed: { status: 'danger', variant: 'outline' },
  idle: { icon: <BanIcon />, variant: 'outline' },
} satisfies Record<string, Look>;

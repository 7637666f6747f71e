import type { LabelProps } from '@patternfly/react-core';
import {
  BanIcon,
  ClipboardListIcon,
  InProgressIcon,
  OutlinedClockIcon,
  PauseCircleIcon,
} from '@patternfly/react-icons';

export type Look = Pick<LabelProps, 'color' | 'status' | 'icon' | 'variant'>;

/** The looks of status labels, for maintenance, pools, nodes and moves alike. */
export const LOOKS = {
  good: { status: 'success', variant: 'outline' },
  working: { color: 'blue', icon: <InProgressIcon /> },
  planned: { icon: <ClipboardListIcon /> },
  waiting: { icon: <OutlinedClockIcon /> },
  paused: { color: 'yellow', icon: <PauseCircleIcon /> },
  worrying: { status: 'warning' },
  broken: { status: 'danger' },
  failed: { status: 'danger', variant: 'outline' },
  idle: { icon: <BanIcon />, variant: 'outline' },
} satisfies Record<string, Look>;

import { ProgressStep, ProgressStepper, type ProgressStepProps } from '@patternfly/react-core';
import { BanIcon, InProgressIcon, PauseCircleIcon } from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import { useT } from './i18n';
import { useId } from './useId';
import { labels } from './vocabulary';

export type StepState = 'done' | 'current' | 'blocked' | 'paused' | 'stopped' | 'forced' | 'ahead';

interface Step {
  title: string;
  state: StepState;
  description?: ReactNode;
}

const LOOKS: Record<StepState, Pick<ProgressStepProps, 'variant' | 'icon' | 'isCurrent'>> = {
  done: { variant: 'success' },
  current: { variant: 'info', icon: <InProgressIcon />, isCurrent: true },
  blocked: { variant: 'danger', isCurrent: true },
  paused: { variant: 'warning', icon: <PauseCircleIcon />, isCurrent: true },
  stopped: { variant: 'warning', icon: <BanIcon /> },
  forced: { variant: 'warning' },
  ahead: { variant: 'pending' },
};

const stateLabel = labels<StepState>((t) => ({
  done: t('Done'),
  current: t('In progress'),
  blocked: t('Needs action'),
  paused: t('Paused'),
  stopped: t('Ended here'),
  forced: t('Forced'),
  ahead: t('Not started'),
}));

export function Stepper({ steps }: { steps: Step[] }): ReactNode {
  const t = useT();
  const id = useId();
  return (
    <ProgressStepper isCenterAligned aria-label={t('Steps')}>
      {steps.map(({ title, state, description }, index) => (
        <ProgressStep
          key={title}
          id={`${id}-${index}`}
          titleId={`${id}-${index}-title`}
          aria-label={`${title}: ${stateLabel(t, state)}`}
          description={description}
          {...LOOKS[state]}
        >
          {title}
        </ProgressStep>
      ))}
    </ProgressStepper>
  );
}

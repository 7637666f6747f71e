import { ProgressStep, ProgressStepper, type ProgressStepProps } from '@patternfly/react-core';
import { BanIcon, InProgressIcon } from '@patternfly/react-icons';
import { type ReactNode, useId } from 'react';
import type { GuestMaintenance } from '../../api/maintenance';
import type { GuestPhase } from '../../api/reasons';
import { guestPhaseLabel } from '../maintenance/text/labels';
import { Elapsed } from '../shared/Elapsed';
import { type Translate, useT } from '../shared/i18n';
import { labels } from '../shared/vocabulary';
import { type Step, stepsOf } from './steps';

const LOOKS: Record<Step['state'], Pick<ProgressStepProps, 'variant' | 'icon' | 'isCurrent'>> = {
  done: { variant: 'success' },
  current: { variant: 'info', icon: <InProgressIcon />, isCurrent: true },
  blocked: { variant: 'danger', isCurrent: true },
  stopped: { variant: 'warning', icon: <BanIcon /> },
  forced: { variant: 'warning' },
  ahead: { variant: 'pending' },
};

const stateLabel = labels<Step['state']>((t) => ({
  done: t('Done'),
  current: t('In progress'),
  blocked: t('Needs action'),
  stopped: t('Ended here'),
  forced: t('Forced'),
  ahead: t('Not started'),
}));

function titleOf(t: Translate, phase: GuestPhase, { status }: GuestMaintenance): string {
  const action = status?.treatment?.action;
  if (phase === 'Moving' && action === 'LiveMigrate') return t('Migrating');
  if (phase === 'Moving' && action === 'Restart') return t('Restarting');
  if (phase === 'Moving' && action === 'Stop') return t('Stopping');
  if (phase === 'Succeeded') return status?.outcome?.reason === 'VirtualMachineDeleted' ? t('Deleted') : t('Recovered');
  return guestPhaseLabel(t, phase);
}

export function PhaseStepper({ record }: { record: GuestMaintenance }): ReactNode {
  const t = useT();
  const id = useId();
  return (
    <ProgressStepper isCenterAligned aria-label={t('Steps')}>
      {stepsOf(record).map(({ phase, state, span }) => (
        <ProgressStep
          key={phase}
          id={`${id}-${phase}`}
          titleId={`${id}-${phase}-title`}
          aria-label={`${titleOf(t, phase, record)}: ${stateLabel(t, state)}`}
          description={span && <Elapsed since={span.since} until={span.until} />}
          {...LOOKS[state]}
        >
          {titleOf(t, phase, record)}
        </ProgressStep>
      ))}
    </ProgressStepper>
  );
}

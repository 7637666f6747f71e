import type { ReactNode } from 'react';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import type { GuestPhase } from '../../api/ours/reasons';
import { guestPhaseLabel } from '../maintenance/text/labels';
import { Elapsed } from '../shared/Elapsed';
import { type Translate, useT } from '../shared/i18n';
import { Stepper } from '../shared/Stepper';
import { stepsOf } from './steps';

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
  const steps = stepsOf(record).map(({ phase, state, span }) => ({
    title: titleOf(t, phase, record),
    state,
    description: span && <Elapsed since={span.since} until={span.until} />,
  }));
  return <Stepper steps={steps} />;
}

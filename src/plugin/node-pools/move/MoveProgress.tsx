import { Progress, ProgressStep, ProgressStepper, type ProgressStepProps } from '@patternfly/react-core';
import { InProgressIcon, PauseCircleIcon } from '@patternfly/react-icons';
import { type ReactNode, useId } from 'react';
import type { NodePoolMove } from '../../../api/pools';
import { useT } from '../../shared/i18n';
import { Section } from '../../shared/Section';
import { formatReady } from '../text/labels';
import { MoveControls } from './MoveControls';
import { MoveFindings } from './MoveFindings';
import { MoveLabel } from './MoveLabel';
import { faultsOf, removedNodesOf } from './moves';
import { Departures } from './tables';

function Steps({ move }: { move: NodePoolMove }): ReactNode {
  const t = useT();
  const id = useId();
  const { from, to, nodes, paused } = move.spec;
  const { phase = 'Pending', target } = move.status ?? {};
  const steps = [
    { phase: 'Pending', title: t('Check') },
    {
      phase: 'Growing',
      title: t('Add nodes to {{to}}', { to }),
      description: target && formatReady(t, target.ready, target.wanted),
    },
    {
      phase: 'Draining',
      title: t('Remove nodes from {{from}}', { from }),
      description: t('{{removed}} of {{nodes}} removed', { removed: removedNodesOf(move), nodes }),
    },
  ];
  const current = steps.findIndex((step) => step.phase === phase);
  const lookAt = (index: number): [state: string, Partial<ProgressStepProps>] => {
    if (index < current) return [t('Done'), { variant: 'success' }];
    if (index > current) return [t('Not started'), { variant: 'pending' }];
    if (faultsOf(move).length > 0) return [t('Needs action'), { variant: 'danger' }];
    if (paused) return [t('Paused'), { variant: 'warning', icon: <PauseCircleIcon /> }];
    return [t('In progress'), { variant: 'info', icon: <InProgressIcon /> }];
  };
  return (
    <ProgressStepper isCenterAligned aria-label={t('Steps')}>
      {steps.map(({ title, description }, index) => {
        const [state, look] = lookAt(index);
        return (
          <ProgressStep
            key={title}
            id={`${id}-${index}`}
            titleId={`${id}-${index}-title`}
            aria-label={`${title}: ${state}`}
            description={description}
            isCurrent={index === current}
            {...look}
          >
            {title}
          </ProgressStep>
        );
      })}
    </ProgressStepper>
  );
}

export function MoveProgress({ move }: { move: NodePoolMove }): ReactNode {
  const t = useT();
  const { spec, status = {} } = move;
  return (
    <Section
      title={t('Moving {{count}} nodes from {{from}} to {{to}}', {
        count: spec.nodes,
        from: spec.from,
        to: spec.to,
        defaultValue_one: 'Moving {{count}} node from {{from}} to {{to}}',
      })}
      badge={<MoveLabel move={move} />}
      actions={<MoveControls move={move} />}
    >
      <Steps move={move} />
      <Progress
        size="sm"
        title={t('Progress')}
        value={status.progress ?? 0}
        variant={faultsOf(move).length > 0 ? 'danger' : undefined}
      />
      <MoveFindings status={status} />
      <Departures status={status} />
    </Section>
  );
}

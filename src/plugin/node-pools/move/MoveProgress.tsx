import { Progress } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import type { NodePoolMove } from '../../../api/ours/pools';
import { useT } from '../../shared/i18n';
import { InlineAlert } from '../../shared/InlineAlert';
import { Section } from '../../shared/Section';
import { Stepper, type StepState } from '../../shared/Stepper';
import { formatReady } from '../text/labels';
import { MoveControls } from './MoveControls';
import { MoveFindings } from './MoveFindings';
import { MoveLabel } from './MoveLabel';
import { faultsOf, nodesAt, removedNodesOf } from './moves';
import { Departures } from './tables';

function Steps({ move }: { move: NodePoolMove }): ReactNode {
  const t = useT();
  const { from, to, nodes, paused, release } = move.spec;
  const { phase = 'Pending', target } = move.status ?? {};
  const drained = nodesAt(move, 'Drained', 'Recovering', 'Removed').length;
  const keeping = [
    {
      phase: 'Draining',
      title: t('Drain nodes of {{from}}', { from }),
      description: t('{{drained}} of {{nodes}} drained', { drained, nodes }),
    },
    { phase: 'Held', title: t('Await release') },
  ];
  const steps = [
    { phase: 'Pending', title: t('Check') },
    {
      phase: 'Growing',
      title: t('Add nodes to {{to}}', { to }),
      description: target && formatReady(t, target.ready, target.wanted),
    },
    ...(release === 'Manual' || phase === 'Held' ? keeping : []),
    {
      phase: 'Draining',
      title: t('Remove nodes from {{from}}', { from }),
      description: t('{{removed}} of {{nodes}} removed', { removed: removedNodesOf(move), nodes }),
    },
  ];
  const current = steps.findIndex((step) => step.phase === phase);
  const stateAt = (index: number): StepState => {
    if (index !== current) return index < current ? 'done' : 'ahead';
    if (faultsOf(move).length > 0) return 'blocked';
    return paused ? 'paused' : 'current';
  };
  return <Stepper steps={steps.map((step, index) => ({ ...step, state: stateAt(index) }))} />;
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
      {status.phase === 'Held' && !status.outcome && (
        <InlineAlert title={t('The drained nodes stay, cordoned, for as long as you like')}>
          {t('Release them to finish the move. To go back, cancel the move, which uncordons them.')}
        </InlineAlert>
      )}
      <MoveFindings status={status} />
      <Departures status={status} />
    </Section>
  );
}

import { Timestamp } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import { type NodePoolMove, NodePoolMoves } from '../../../api/ours/pools';
import { useT } from '../../shared/i18n';
import { ObjectLink } from '../../shared/ObjectLink';
import { PagedTable } from '../../shared/PagedTable';
import { Section } from '../../shared/Section';
import { Subtle } from '../../shared/Subtle';
import { moveOutcomeLabel } from '../text/moves';
import { MoveLabel } from './MoveLabel';
import { removedNodesOf } from './moves';

export function MoveHistory({ moves }: { moves: NodePoolMove[] }): ReactNode {
  const t = useT();
  if (moves.length === 0) return null;
  return (
    <Section title={t('Finished moves')}>
      <PagedTable
        label={t('Finished moves')}
        rows={moves}
        keyOf={({ metadata }) => metadata.uid}
        columns={[
          { title: t('Name'), cell: ({ metadata }) => <ObjectLink resource={NodePoolMoves} to={metadata} /> },
          {
            title: t('Status'),
            cell: (move) => {
              const outcome = move.status?.outcome ?? 'Moved';
              return (
                <>
                  <MoveLabel move={move} />
                  {outcome !== 'Moved' && <Subtle>{moveOutcomeLabel(t, outcome)}</Subtle>}
                  {move.status?.endedBy && <Subtle>{t('Ended by {{user}}', { user: move.status.endedBy })}</Subtle>}
                </>
              );
            },
          },
          { title: t('Source'), cell: ({ spec }) => spec.from },
          { title: t('Target'), cell: ({ spec }) => spec.to },
          { title: t('Nodes removed'), cell: removedNodesOf },
          { title: t('Started by'), cell: ({ status }) => status?.requester ?? '-' },
          { title: t('Finished'), cell: ({ status }) => <Timestamp timestamp={status?.finishedAt ?? ''} /> },
        ]}
      />
    </Section>
  );
}

import type { ReactNode } from 'react';
import { keyOf } from '../../../api/object';
import { type NodePoolMove, NodePoolMoves } from '../../../api/ours/pools';
import { isEnded } from '../../../core/requests/records';
import { type Subject, useSubject } from '../../shared/cluster/useSubject';
import type { Facts } from '../../shared/cluster/write';
import { type DialogProps, FormDialog } from '../../shared/forms/FormDialog';
import { useT } from '../../shared/i18n';
import { NameList } from '../../shared/NameList';
import { nodesAt } from './moves';
import { HeldBackPods } from './tables';

type Props = DialogProps & { move: NodePoolMove };

function useMoveSubject(opened: NodePoolMove, facts: Facts<NodePoolMove>): Subject<NodePoolMove> {
  const t = useT();
  return useSubject(NodePoolMoves, opened, {
    facts,
    whyOver(move) {
      if (isEnded(move)) return t('Someone cancelled the move.');
      return move.status?.outcome && t('The move has finished in the meantime.');
    },
  });
}

const pastRecall = (move: NodePoolMove): string[] => nodesAt(move, 'Draining', 'Recovering', 'Removed');

export function CancelDialog({ move, closeOverlay }: Props): ReactNode {
  const t = useT();
  const subject = useMoveSubject(move, pastRecall);
  const gone = pastRecall(subject.object);
  return (
    <FormDialog
      isDanger
      title={t('Cancel the move?')}
      submitLabel={t('Cancel move')}
      cancelLabel={t('Keep it')}
      subject={subject}
      onSubmit={() => subject.setSpec('ended', true)}
      closeOverlay={closeOverlay}
    >
      <p>
        {t(
          'The nodes that are still in the source are uncordoned, and pods that have moved stay where they are. New nodes stay if they have joined.',
        )}
      </p>
      {gone.length > 0 && (
        <div>
          <p>{t('These nodes have left or are being removed, and do not come back:')}</p>
          <NameList names={gone} />
        </div>
      )}
    </FormDialog>
  );
}

const kept = (move: NodePoolMove): string[] => nodesAt(move, 'Waiting', 'Evicting', 'Settling', 'Drained');

export function ReleaseDialog({ move, closeOverlay }: Props): ReactNode {
  const t = useT();
  const subject = useMoveSubject(move, kept);
  return (
    <FormDialog
      isDanger
      title={t('Release the nodes?')}
      description={t(
        'They are removed from {{from}} one at a time. Servers go back to the inventory, and VMs are deleted with their disks.',
        { from: move.spec.from },
      )}
      submitLabel={t('Release nodes')}
      subject={subject}
      onSubmit={() => subject.setSpec('release', 'Immediately')}
      closeOverlay={closeOverlay}
    >
      <NameList names={kept(subject.object)} />
      <p>{t('This cannot be undone.')}</p>
    </FormDialog>
  );
}

const strandedPods = ({ status }: NodePoolMove): string[] =>
  (status?.cannotFollow ?? []).filter(({ stranded }) => stranded).map(keyOf);

export function StrandDialog({ move, closeOverlay }: Props): ReactNode {
  const t = useT();
  const subject = useMoveSubject(move, strandedPods);
  return (
    <FormDialog
      isDanger
      size="medium"
      title={t('Strand these pods?')}
      description={t('Stranded pods stay Pending until the tenant has a node that suits them.')}
      submitLabel={t('Move anyway')}
      subject={subject}
      onSubmit={() => subject.setSpec('allowStrandedPods', true)}
      closeOverlay={closeOverlay}
    >
      <div className="guest-drain-pools__floating">
        <HeldBackPods status={subject.object.status ?? {}} />
      </div>
    </FormDialog>
  );
}

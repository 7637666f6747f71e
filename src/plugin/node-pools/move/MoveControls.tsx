import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import { isDeleting } from '../../../api/object';
import { type NodePoolMove, NodePoolMoves } from '../../../api/ours/pools';
import { type DialogProps, FormDialog } from '../../shared/FormDialog';
import { useT } from '../../shared/i18n';
import { accessTo } from '../../shared/permissions';
import { PermittedButton } from '../../shared/PermittedButton';
import { useWrite } from '../../shared/useWrite';
import { useObject } from '../../shared/watch';
import { patch, remove } from '../../shared/write';
import { WriteError } from '../../shared/WriteError';
import { HeldBackPods } from './tables';

type Props = { move: NodePoolMove };

const setFlag = (move: NodePoolMove, flag: 'paused' | 'allowStrandedPods', value: boolean): Promise<unknown> =>
  patch(NodePoolMoves, move, [{ op: 'add', path: `/spec/${flag}`, value }]);

function CancelDialog({ move, closeOverlay }: DialogProps & Props): ReactNode {
  const t = useT();
  return (
    <FormDialog
      isDanger
      title={t('Cancel the move?')}
      submitLabel={t('Cancel move')}
      cancelLabel={t('Keep it')}
      onSubmit={() => remove(NodePoolMoves, move)}
      closeOverlay={closeOverlay}
    >
      {t(
        'Nodes that are waiting to leave take workloads again; one that is already being drained still leaves. New nodes stay if they are ready.',
      )}
    </FormDialog>
  );
}

function StrandDialog({ move, closeOverlay }: DialogProps & Props): ReactNode {
  const t = useT();
  // Consent is for the pods that would be stranded now, not when the dialog opened.
  const { status = {} } = useObject(NodePoolMoves, move.metadata).data ?? move;
  return (
    <FormDialog
      isDanger
      size="medium"
      title={t('Strand these pods?')}
      description={t('Stranded pods stay Pending until the tenant has a node that suits them.')}
      submitLabel={t('Move anyway')}
      onSubmit={() => setFlag(move, 'allowStrandedPods', true)}
      closeOverlay={closeOverlay}
    >
      <div className="guest-drain-pools__floating">
        <HeldBackPods status={status} />
      </div>
    </FormDialog>
  );
}

export function MoveControls({ move }: Props): ReactNode {
  const t = useT();
  const launch = useOverlay();
  const { busy, error, run } = useWrite();
  const { metadata, spec, status } = move;
  const change = accessTo('patch', NodePoolMoves, metadata.namespace);
  if (isDeleting(move)) return null;
  return (
    <>
      {status?.blockers?.some(({ reason }) => reason === 'PodsStranded') && (
        <PermittedButton variant="secondary" isDanger access={change} onClick={() => launch(StrandDialog, { move })}>
          {t('Move anyway')}
        </PermittedButton>
      )}
      <PermittedButton
        variant="secondary"
        access={change}
        isAriaDisabled={busy}
        onClick={() => run(() => setFlag(move, 'paused', !spec.paused))}
      >
        {spec.paused ? t('Resume') : t('Pause')}
      </PermittedButton>
      <PermittedButton
        variant="secondary"
        access={accessTo('delete', NodePoolMoves, metadata.namespace)}
        onClick={() => launch(CancelDialog, { move })}
      >
        {t('Cancel move')}
      </PermittedButton>
      <WriteError error={error} />
    </>
  );
}

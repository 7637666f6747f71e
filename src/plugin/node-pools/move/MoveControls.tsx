import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import { type NodePoolMove, NodePoolMoves } from '../../../api/ours/pools';
import { NodePools } from '../../../api/upstream/hypershift';
import { isEnded } from '../../../core/requests/records';
import { accessTo, type Rights } from '../../shared/cluster/permissions';
import { useWrite } from '../../shared/cluster/useWrite';
import { useObject } from '../../shared/cluster/watch';
import { setSpec } from '../../shared/cluster/write';
import { type DialogProps, FormDialog } from '../../shared/forms/FormDialog';
import { WriteError } from '../../shared/forms/WriteError';
import { useT } from '../../shared/i18n';
import { PermittedButton } from '../../shared/PermittedButton';
import { HeldBackPods } from './tables';

type Props = { move: NodePoolMove };

const setFlag = (
  move: NodePoolMove,
  flag: 'paused' | 'allowStrandedPods' | 'ended',
  value: boolean,
): Promise<unknown> => setSpec(NodePoolMoves, move, flag, value);

function CancelDialog({ move, closeOverlay }: DialogProps & Props): ReactNode {
  const t = useT();
  return (
    <FormDialog
      isDanger
      title={t('Cancel the move?')}
      submitLabel={t('Cancel move')}
      cancelLabel={t('Keep it')}
      onSubmit={() => setFlag(move, 'ended', true)}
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
  const change: Rights = [
    accessTo('patch', NodePoolMoves, metadata.namespace, metadata.name),
    ...[spec.from, spec.to].map((pool) => accessTo('patch', NodePools, metadata.namespace, pool)),
  ];
  if (isEnded(move)) return null;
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
      <PermittedButton variant="secondary" access={change} onClick={() => launch(CancelDialog, { move })}>
        {t('Cancel move')}
      </PermittedButton>
      <WriteError error={error} />
    </>
  );
}

import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import { type NodePoolMove, NodePoolMoves } from '../../../api/ours/pools';
import { isEnded } from '../../../core/requests/records';
import { useWrite } from '../../shared/cluster/useWrite';
import { setSpec } from '../../shared/cluster/write';
import { WriteError } from '../../shared/forms/WriteError';
import { useT } from '../../shared/i18n';
import { PermittedButton } from '../../shared/PermittedButton';
import { CancelDialog, ReleaseDialog, StrandDialog } from './confirmations';
import { rightsOverMove } from './moves';

export function MoveControls({ move }: { move: NodePoolMove }): ReactNode {
  const t = useT();
  const launch = useOverlay();
  const { busy, error, run } = useWrite();
  const { metadata, spec, status } = move;
  const change = rightsOverMove('patch', metadata, spec);
  const isHeld = status?.phase === 'Held' && !spec.paused;
  if (isEnded(move) || status?.outcome) return null;
  return (
    <>
      {status?.blockers?.some(({ reason }) => reason === 'PodsStranded') && (
        <PermittedButton variant="secondary" isDanger access={change} onClick={() => launch(StrandDialog, { move })}>
          {t('Move anyway')}
        </PermittedButton>
      )}
      {isHeld ? (
        <PermittedButton access={change} onClick={() => launch(ReleaseDialog, { move })}>
          {t('Release nodes')}
        </PermittedButton>
      ) : (
        <PermittedButton
          variant="secondary"
          access={change}
          isAriaDisabled={busy}
          onClick={() => run(() => setSpec(NodePoolMoves, move, 'paused', !spec.paused))}
        >
          {spec.paused ? t('Resume') : t('Pause')}
        </PermittedButton>
      )}
      <PermittedButton variant="secondary" access={change} onClick={() => launch(CancelDialog, { move })}>
        {t('Cancel move')}
      </PermittedButton>
      <WriteError error={error} />
    </>
  );
}

import { type ReactNode, useState } from 'react';
import { isDeleting, type KubeObject } from '../../../api/object';
import { type HybridNodePool, HybridNodePools } from '../../../api/ours/pools';
import { type HostedCluster, type NodePool, NodePools } from '../../../api/upstream/hypershift';
import { parseObjectName } from '../../../core/objects/input';
import { useSubject } from '../../shared/cluster/useSubject';
import { TextField } from '../../shared/forms/fields';
import { type DialogProps, FormDialog } from '../../shared/forms/FormDialog';
import { type Translate, useT } from '../../shared/i18n';
import { InlineAlert } from '../../shared/InlineAlert';
import { isInMove } from '../move/moves';
import { hasNodes, type Pool } from '../pools';
import { useTenantPools } from '../useTenantPools';
import { EmptyingWarnings } from './EmptyingWarnings';
import { asNow } from './usePoolSubject';

function consequenceOf(t: Translate, pool: Pool): string {
  if (!pool.nodePool || (pool.isMismatched && !hasNodes(pool))) return t('This pool has no nodes.');
  if (pool.provider === 'BareMetal') return t('Its nodes are drained, and their servers go back to the inventory.');
  return t('Its nodes are drained, and their VMs are deleted with their disks.');
}

interface Props extends DialogProps {
  tenant: HostedCluster;
  pool: Pool;
  /** The HybridNodePool if there is one, which takes its NodePool and machines with it in the right order. */
  target: HybridNodePool | NodePool;
}

export function DeleteDialog({ tenant, pool: opened, target, closeOverlay }: Props): ReactNode {
  const t = useT();
  const [typed, setTyped] = useState('');
  const state = useTenantPools(tenant);
  const pool = asNow(opened, state);
  const subject = useSubject<KubeObject>(opened.hybrid ? HybridNodePools : NodePools, target, {
    whyOver: (object) => (isDeleting(object) ? t('This pool is being deleted.') : undefined),
  });
  const { name } = pool;
  return (
    <FormDialog
      isDanger
      title={t('Delete NodePool {{name}}?', { name })}
      submitLabel={t('Delete')}
      canSubmit={parseObjectName(typed) === name}
      subject={subject}
      onSubmit={subject.remove}
      closeOverlay={closeOverlay}
    >
      <p>
        {consequenceOf(t, pool)} {t('This cannot be undone.')}
      </p>
      <EmptyingWarnings pool={pool} pools={state.pools} />
      {isInMove(pool, state) && <InlineAlert variant="warning" title={t('The move that uses this pool will fail')} />}
      {pool.isMixed && !opened.hybrid && (
        <InlineAlert variant="info" title={t('Its HybridNodePool stays until someone who can see it deletes it')} />
      )}
      <TextField autoFocus label={t('To confirm, type {{name}}', { name })} value={typed} onChange={setTyped} />
    </FormDialog>
  );
}

import { type ReactNode, useState } from 'react';
import { HybridNodePools } from '../../../api/ours/pools';
import { NodePools } from '../../../api/upstream/hypershift';
import { parseObjectName } from '../../../core/objects/input';
import { remove } from '../../shared/cluster/write';
import { TextField } from '../../shared/forms/fields';
import { type DialogProps, FormDialog } from '../../shared/forms/FormDialog';
import { type Translate, useT } from '../../shared/i18n';
import { InlineAlert } from '../../shared/InlineAlert';
import { isInMove } from '../move/moves';
import { hasNodes, isGoing, type Pool, readyNodesOf } from '../pools';
import type { TenantPools } from '../useTenantPools';

function consequenceOf(t: Translate, pool: Pool): string {
  if (!pool.nodePool || (pool.isMismatched && !hasNodes(pool))) return t('This pool has no nodes.');
  if (pool.provider === 'BareMetal') return t('Its nodes are drained, and their servers go back to the inventory.');
  return t('Its nodes are drained, and their VMs are deleted with their disks.');
}

/** Deleting the HybridNodePool takes its NodePool and machines with it, in the right order. */
async function removePool({ hybrid, nodePool }: Pool): Promise<void> {
  if (hybrid) await remove(HybridNodePools, hybrid);
  else if (nodePool) await remove(NodePools, nodePool);
}

export function DeleteDialog({
  pool,
  state,
  closeOverlay,
}: DialogProps & { pool: Pool; state: TenantPools }): ReactNode {
  const t = useT();
  const [typed, setTyped] = useState('');
  const { name } = pool;
  const others = state.pools.filter((other) => other.key !== pool.key && !isGoing(other) && readyNodesOf(other) > 0);
  const isNativeVMs = ({ nodePool }: Pool): boolean => nodePool?.spec.platform.type === 'KubeVirt';

  const warnings = [
    readyNodesOf(pool) > 0 && others.length === 0 && t('No other pool has a ready node, so every workload will stop'),
    readyNodesOf(pool) > 0 &&
      others.length > 0 &&
      isNativeVMs(pool) &&
      !others.some(isNativeVMs) &&
      t('The tenant will have no VM left, and ingress reaches routers only on VMs'),
    isInMove(pool, state.moves) && t('The move that uses this pool will fail'),
  ].filter((warning) => warning !== false);
  return (
    <FormDialog
      isDanger
      title={t('Delete NodePool {{name}}?', { name })}
      submitLabel={t('Delete')}
      canSubmit={parseObjectName(typed) === name}
      onSubmit={() => removePool(pool)}
      closeOverlay={closeOverlay}
    >
      <p>
        {consequenceOf(t, pool)} {t('This cannot be undone.')}
      </p>
      {warnings.map((warning) => (
        <InlineAlert key={warning} variant="warning" title={warning} />
      ))}
      <TextField autoFocus label={t('To confirm, type {{name}}', { name })} value={typed} onChange={setTyped} />
    </FormDialog>
  );
}

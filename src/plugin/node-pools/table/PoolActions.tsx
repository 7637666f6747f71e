import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import { Divider, DropdownItem } from '@patternfly/react-core';
import { EllipsisVIcon } from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import { HybridNodePools, NodePoolMoves } from '../../../api/ours/pools';
import { NodePools } from '../../../api/upstream/hypershift';
import { type Access, accessTo, describeLack, usePermission } from '../../shared/cluster/permissions';
import { useT } from '../../shared/i18n';
import { MenuButton } from '../../shared/MenuButton';
import { MoveDialog } from '../dialogs';
import { DeleteDialog } from '../edit/DeleteDialog';
import { ScaleDialog } from '../edit/ScaleDialog';
import { UpgradeDialog } from '../edit/UpgradeDialog';
import { canMoveCapacity, canTakePartInMove, isInMove } from '../move/moves';
import { desiredNodesOf, isCreated, isGoing, type Pool } from '../pools';
import type { TenantPools } from '../useTenantPools';

interface ActionProps {
  label: string;
  access: Access;
  /** Why it cannot be done now. */
  obstacle?: string | false;
  onClick: () => void;
}

function Action({ label, access, obstacle, onClick }: ActionProps): ReactNode {
  const t = useT();
  const allowed = usePermission(access);
  const reason = allowed === false ? describeLack(t, access) : obstacle;
  return (
    <DropdownItem
      isAriaDisabled={!allowed || Boolean(reason)}
      tooltipProps={reason ? { content: reason, position: 'left' } : undefined}
      onClick={onClick}
    >
      {label}
    </DropdownItem>
  );
}

export function PoolActions({ pool, state }: { pool: Pool; state: TenantPools }): ReactNode {
  const t = useT();
  const launch = useOverlay();
  const { tenant, pools, moves, report } = state;
  const { namespace } = tenant.metadata;

  const going = isGoing(pool) && t('This pool is being deleted.');
  const edit = {
    access: accessTo('patch', NodePools, namespace),
    obstacle: going || (isInMove(pool, moves) && t('A move is changing this pool. Wait for it, or cancel it.')),
  };
  const canBeSource = canMoveCapacity(pools) && canTakePartInMove(pool) && desiredNodesOf(pool) > 0;
  return (
    <MenuButton variant="plain" icon={<EllipsisVIcon />} aria-label={t('Actions for {{name}}', { name: pool.name })}>
      {isCreated(pool) && (
        <>
          <Action {...edit} label={t('Scale')} onClick={() => launch(ScaleDialog, { pool, autoscale: false })} />
          <Action
            {...edit}
            label={t('Set autoscaling')}
            onClick={() => launch(ScaleDialog, { pool, autoscale: true })}
          />
          <Action {...edit} label={t('Upgrade')} onClick={() => launch(UpgradeDialog, { pool, tenant })} />
          {report && (
            <Action
              label={t('Move capacity')}
              access={accessTo('create', NodePoolMoves, namespace)}
              obstacle={going || (!canBeSource && t('A move needs nodes in this pool, and a second pool to move to.'))}
              onClick={() => launch(MoveDialog, { tenant, from: pool.name })}
            />
          )}
          <Divider component="li" />
        </>
      )}
      <Action
        label={t('Delete NodePool')}
        access={accessTo('delete', pool.hybrid ? HybridNodePools : NodePools, namespace)}
        obstacle={going}
        onClick={() => launch(DeleteDialog, { pool, state })}
      />
    </MenuButton>
  );
}

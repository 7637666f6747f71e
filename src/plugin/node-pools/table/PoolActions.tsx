import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import { Divider, DropdownItem } from '@patternfly/react-core';
import { EllipsisVIcon } from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import { HybridNodePools, NodePoolMoves } from '../../../api/ours/pools';
import { NodePools } from '../../../api/upstream/hypershift';
import { type Access, accessTo, type Rights, usePermissions } from '../../shared/cluster/permissions';
import { useT } from '../../shared/i18n';
import { MenuButton } from '../../shared/MenuButton';
import { MoveDialog } from '../dialogs';
import { DeleteDialog } from '../edit/DeleteDialog';
import { ScaleDialog } from '../edit/ScaleDialog';
import { UpgradeDialog } from '../edit/UpgradeDialog';
import { whyNotEditable } from '../edit/usePoolSubject';
import { canMoveCapacity, canTakePartInMove } from '../move/moves';
import { desiredNodesOf, isCreated, isGoing, type Pool } from '../pools';
import type { TenantPools } from '../useTenantPools';

interface ActionProps {
  label: string;
  access: Access | Rights;
  /** Why it cannot be done now. */
  obstacle?: string | false;
  onClick: () => void;
}

function Action({ label, access, obstacle, onClick }: ActionProps): ReactNode {
  const { isAllowed, whyNot: reason = obstacle } = usePermissions(access);
  return (
    <DropdownItem
      isAriaDisabled={!isAllowed || Boolean(reason)}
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
  const { tenant, pools, report } = state;
  const { namespace } = tenant.metadata;

  const going = isGoing(pool) && t('This pool is being deleted.');
  const edit = {
    access: accessTo('patch', NodePools, namespace, pool.name),
    obstacle: whyNotEditable(t, pool, state),
  };
  const target = pool.hybrid ?? pool.nodePool;
  const canBeSource = canMoveCapacity(pools) && canTakePartInMove(pool) && desiredNodesOf(pool) > 0;
  return (
    <MenuButton variant="plain" icon={<EllipsisVIcon />} aria-label={t('Actions for {{name}}', { name: pool.name })}>
      {isCreated(pool) && (
        <>
          <Action
            {...edit}
            label={t('Scale')}
            onClick={() => launch(ScaleDialog, { tenant, pool, autoscale: false })}
          />
          <Action
            {...edit}
            label={t('Set autoscaling')}
            onClick={() => launch(ScaleDialog, { tenant, pool, autoscale: true })}
          />
          <Action {...edit} label={t('Upgrade')} onClick={() => launch(UpgradeDialog, { pool, tenant })} />
          {report && (
            <Action
              label={t('Move capacity')}
              access={[accessTo('create', NodePoolMoves, namespace), edit.access]}
              obstacle={going || (!canBeSource && t('A move needs nodes in this pool, and a second pool to move to.'))}
              onClick={() => launch(MoveDialog, { tenant, from: pool.name })}
            />
          )}
          <Divider component="li" />
        </>
      )}
      <Action
        label={t('Delete NodePool')}
        access={accessTo('delete', pool.hybrid ? HybridNodePools : NodePools, namespace, pool.name)}
        obstacle={going}
        onClick={() => target && launch(DeleteDialog, { tenant, pool, target })}
      />
    </MenuButton>
  );
}

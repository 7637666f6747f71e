import { keyOf, type KubeObject } from '../../api/object';
import { TENANT_LABEL } from '../../api/ours/labels';
import type { NodePoolMove } from '../../api/ours/pools';
import type { TenantAccess } from '../../core/objects/cluster';
import { planMove } from '../../core/pools/move/plan';
import {
  isFinished,
  type MoveSnapshot,
  type MoveStep,
  needsTenant,
  observeMove,
  tenantOfMove,
} from '../../core/pools/move/snapshot';
import { toLabels } from '../../core/requests/labels';
import type { TenantCaches } from '../clusters/tenant-caches';
import { Driver } from '../runtime/driver';
import type { Deferral, ReadyPlan, RequestKind } from '../runtime/request-kind';
import { awaitCaches, onHealthChange, type PoolContext, poolsSnapshotOf } from './context';
import { takeMoveStep } from './steps';

function moveKind(context: PoolContext): RequestKind<NodePoolMove, MoveStep> {
  const { management, caches } = context;

  function plan(
    snapshot: MoveSnapshot,
    access?: TenantAccess<TenantCaches>,
  ): ReadyPlan<NodePoolMove, MoveStep> | Deferral {
    // A real move keeps its status through a reconnection. A preview must not keep an all-clear.
    if (access?.state === 'Connecting' && !snapshot.move.spec.dryRun) return { deferUntil: Infinity };
    const tenant = access?.state === 'Connected' ? access.cluster : undefined;
    return {
      ...planMove({ ...snapshot, access, attempts: tenant?.evictor.attempts }),
      take: (step, holds) => takeMoveStep(step, { tenant, holds }, context),
    };
  }

  return {
    name: 'moves',
    cache: caches.moves,
    isOver: isFinished,
    labelsOf: ({ status }) => toLabels({ [TENANT_LABEL]: status?.tenant }),
    // A tenant's moves share one key, so two cannot both find that they come first.
    queueKeyOf: (move) => keyOf(tenantOfMove(move, management)),

    plan(move, { withTenant }) {
      const deferral = awaitCaches(context);
      if (deferral) return deferral;
      const snapshot = observeMove(move, poolsSnapshotOf(context));
      return snapshot.tenant && needsTenant(move)
        ? withTenant(snapshot.tenant, (access) => plan(snapshot, access))
        : plan(snapshot);
    },
  };
}

export function runMoves(context: PoolContext): void {
  const { management, caches } = context;
  const driver = new Driver(moveKind(context), context);

  for (const cache of [management.tenants, management.nodePools, management.hybridPools, management.policies]) {
    cache.onChange(({ metadata }: KubeObject) => driver.wake((move) => move.metadata.namespace === metadata.namespace));
  }
  management.machines.onChange(({ metadata }) => {
    const tenants = management
      .tenantsWithControlPlaneIn(metadata.namespace ?? '')
      .map((tenant) => keyOf(tenant.metadata));
    driver.wake((move) => tenants.includes(keyOf(tenantOfMove(move, management))));
  });
  management.guestMaintenances.onChange(() =>
    driver.wake(({ spec, status }) => spec.dryRun || status?.phase === 'Draining'),
  );
  caches.agents.onChange(() => driver.wake(({ status }) => status?.startedAt === undefined));
  onHealthChange(context, () => driver.wake());
}

import { isDeleting, keyOf, type KubeObject } from '../../api/object';
import { FINALIZER } from '../../api/ours/labels';
import { type NodePoolMove, NodePoolMoves } from '../../api/ours/pools';
import type { TenantAccess } from '../../core/objects/cluster';
import { freeAgents } from '../../core/pools/agents';
import { fromDrain } from '../../core/pools/move/findings';
import { isFinished, isOpen, type MoveView, needsTenant, planMove } from '../../core/pools/move/plan';
import type { MoveStep, Turn } from '../../core/pools/move/scene';
import { moveStatus } from '../../core/pools/move/status';
import { agentNamespaceOfPool, type PoolSource } from '../../core/pools/source';
import { waitFor } from '../../core/requests/findings';
import { hasCode, messageOf } from '../../kube/errors';
import { WatchLostError } from '../../kube/staleness';
import { saveStatus, setFinalizer } from '../../kube/writes';
import type { TenantCaches } from '../clusters/tenant';
import { snapshotOf } from '../runtime/context';
import { type Pass, RECHECK_MS } from '../runtime/loop';
import { announce, newsOf } from '../telemetry/events';
import { onHealthChange, type PoolContext, sourceOf, startPoolLoop } from './context';

const REVIEW_MS = 5000;

function tenantNameOf({ metadata: { namespace }, spec, status }: NodePoolMove, { management }: PoolContext): string {
  return status?.tenant ?? management.nodePools.get({ namespace, name: spec.from })?.spec.clusterName ?? '';
}

/** A tenant's moves share one key, so two cannot both find that they come first. */
const tenantKeyOf = (move: NodePoolMove, context: PoolContext): string =>
  `${move.metadata.namespace}/${tenantNameOf(move, context)}`;

function observe(move: NodePoolMove, context: PoolContext): MoveView {
  const { management, caches } = context;
  const { namespace } = move.metadata;
  const [source, target] = [move.spec.from, move.spec.to].map((name): PoolSource | undefined => {
    const nodePool = management.nodePools.get({ namespace, name });
    return nodePool && sourceOf(nodePool, context);
  });
  const tenant = management.tenants.get({ namespace, name: tenantNameOf(move, context) });
  const inventory =
    tenant && target?.nodePool.spec.platform.type === 'Agent' ? agentNamespaceOfPool(target, tenant) : undefined;
  return {
    ...snapshotOf(context),
    move,
    tenant,
    source,
    target,
    freeServers: freeAgents(
      inventory ? caches.agentsIn(inventory) : [],
      target?.nodePool.spec.platform.agent?.agentLabelSelector,
    ),
    moves: caches.moves.list().filter((other) => tenantKeyOf(other, context) === tenantKeyOf(move, context)),
  };
}

async function take(step: MoveStep, cluster: TenantCaches | undefined, { management }: PoolContext): Promise<unknown> {
  switch (step.do) {
    case 'Scale':
      return management.nodePools.patch(step.pool.nodePool, step.patch);
    case 'MarkMachine':
      return management.machines.patch(step.machine, step.patch);
    case 'MarkNode':
      return cluster?.nodes.patch(step.node, step.patch);
    case 'LabelPod':
      return cluster?.pods.patch(step.pod, step.patch);
  }
}

async function advance(
  seen: NodePoolMove,
  pass: Pass,
  failure: string | undefined,
  context: PoolContext,
): Promise<number> {
  const { moves } = context.caches;
  const guarded = !seen.spec.dryRun && !isFinished(seen);
  const move = guarded && isDeleting(seen) ? seen : await setFinalizer(moves, seen, FINALIZER, guarded);
  if (isFinished(move)) return Infinity;

  const view = observe(move, context);
  const plan = (access?: TenantAccess<TenantCaches>): { turn?: Turn; cluster?: TenantCaches } => ({
    // A real move keeps its status through a reconnection. A preview must not keep an all-clear.
    turn: access?.state === 'Connecting' && !move.spec.dryRun ? undefined : planMove({ ...view, access }),
    cluster: access?.state === 'Connected' ? access.cluster : undefined,
  });
  const { turn, cluster } = view.tenant && needsTenant(move) ? pass.withTenant(view.tenant, plan) : plan();
  if (!turn) return Infinity;
  const failures = failure && turn.steps?.length ? fromDrain([waitFor('RequestFailed', undefined, failure)]) : [];
  const status = moveStatus(view, { ...turn, hindrances: [...failures, ...(turn.hindrances ?? [])] });
  await saveStatus(moves, move, status);
  for (const happening of move.spec.dryRun ? [] : newsOf(move.status, status))
    announce(context, NodePoolMoves, move, happening);
  for (const step of turn.steps ?? []) await take(step, cluster, context);
  // A pod that stalls changes no object, so whether waiting helps is reviewed by the clock.
  const reviewAt = move.spec.dryRun || status.blockers?.length ? Date.now() + REVIEW_MS : Infinity;
  return Math.min(turn.wakeAt ?? Infinity, reviewAt);
}

/** Rethrows any other error. */
async function reportWatchLost(move: NodePoolMove, error: unknown, context: PoolContext): Promise<number> {
  if (!(error instanceof WatchLostError)) throw error;
  const hindrances = fromDrain([waitFor('WatchLost', undefined, error.message)]);
  await saveStatus(context.caches.moves, move, moveStatus({ ...snapshotOf(context), move }, { hindrances }));
  return Date.now() + RECHECK_MS;
}

export function runMoves(context: PoolContext): void {
  const { management, caches } = context;
  /** By the move's UID. */
  const failures = new Map<string, string>();

  const loop = startPoolLoop(context, 'moves', async (pass) => {
    const errors: unknown[] = [];
    let wakeAt = Infinity;
    for (const move of caches.moves.list().filter((one) => isOpen(one) && tenantKeyOf(one, context) === pass.key)) {
      const { uid } = move.metadata;
      try {
        wakeAt = Math.min(
          wakeAt,
          await advance(move, pass, failures.get(uid), context).catch((error: unknown) =>
            reportWatchLost(move, error, context),
          ),
        );
        failures.delete(uid);
      } catch (error) {
        if (!hasCode(error, 404, 409) && !(error instanceof WatchLostError)) failures.set(uid, messageOf(error));
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
    return wakeAt;
  });

  const wake = (concerns: (move: NodePoolMove) => boolean = () => true): void => {
    for (const move of caches.moves.list()) if (isOpen(move) && concerns(move)) loop.add(tenantKeyOf(move, context));
  };
  caches.moves.onChange((move, _, deleted) => {
    if (deleted) failures.delete(move.metadata.uid);
    loop.add(tenantKeyOf(move, context));
  });
  for (const cache of [management.tenants, management.nodePools, management.hybridPools, management.policies]) {
    cache.onChange(({ metadata }: KubeObject) => wake((move) => move.metadata.namespace === metadata.namespace));
  }
  management.machines.onChange(({ metadata }) => {
    const tenants = management
      .tenantsWithControlPlaneIn(metadata.namespace ?? '')
      .map((tenant) => keyOf(tenant.metadata));
    wake((move) => tenants.includes(tenantKeyOf(move, context)));
  });
  management.guestMaintenances.onChange(() => wake(({ spec, status }) => spec.dryRun || status?.phase === 'Draining'));
  caches.agents.onChange(() => wake(({ status }) => status?.startedAt === undefined));
  onHealthChange(context, wake);
  wake();
}

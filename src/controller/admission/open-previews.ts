import type { KubeObject } from '../../api/object';
import { NodePoolMoves } from '../../api/ours/pools';
import type { Request } from '../../core/requests/plan';
import type { Context } from '../runtime/context';

/** Of one kind. Each namespace has its own allowance, so that one tenant's owner cannot use up everyone's. */
export const MAX_OPEN_PREVIEWS = 200;

async function requestsLike({ kind, metadata: { namespace } }: KubeObject, context: Context): Promise<Request[]> {
  const { guestMaintenances, hostMaintenances, rollouts, hybridPools } = context.management;
  const cache = [guestMaintenances, hostMaintenances, rollouts, hybridPools].find((one) => one.resource.kind === kind);
  // Only the leader follows moves.
  const all = cache ? cache.list() : await context.client.list(NodePoolMoves, { namespace });
  return all.filter(({ metadata }) => (metadata.namespace ?? '') === (namespace ?? ''));
}

/** Previews take turns, so each that is open makes all the others slower. */
export async function whyNoMorePreviews(preview: KubeObject, context: Context): Promise<string | undefined> {
  const open = (await requestsLike(preview, context)).filter(({ spec }) => spec.dryRun);
  if (open.length < MAX_OPEN_PREVIEWS) return undefined;
  const { kind, metadata } = preview;
  const where = metadata.namespace ? ` in namespace ${metadata.namespace}` : '';
  return `There are already ${MAX_OPEN_PREVIEWS} dry runs of kind ${kind}${where}, which is the limit. Delete some, or wait for them to expire.`;
}

import { isDeleting, keyOf, refOf } from '../../api/object';
import { type NodePool, NodePools } from '../../api/upstream/hypershift';
import { isSpare } from '../../core/spares/pool';
import { planRemoval } from '../../core/spares/removal';
import type { Context } from '../runtime/context';
import { startLoop, UNHURRIED_MS } from '../runtime/loop';
import { createOperation } from './create';

export async function deleteSpare(
  { metadata: { namespace, name, uid } }: NodePool,
  { client, log }: Context,
): Promise<void> {
  await client.delete(NodePools, { namespace, name, uid });
  log.info({ kind: NodePools.kind, object: keyOf({ namespace, name }) }, 'removing a spare guest');
}

/** Removes each spare guest once its tenant has no more work. Nothing but the pool's label has to be remembered. */
export function followSpares(context: Context): void {
  const { management, client } = context;
  const spares = management.nodePools.index((pool) => (isSpare(pool) && !isDeleting(pool) ? 'spare' : undefined));
  const keys = (): string[] => spares('spare').map(({ metadata }) => keyOf(metadata));
  const loop = startLoop(context, { name: 'spares', keys }, async ({ key }) => {
    const spare = management.nodePools.get(refOf(key));
    if (!spare || !isSpare(spare)) return undefined;
    const { operations, isEmpty } = planRemoval(spare, management);
    for (const operation of operations) await createOperation(client, operation);
    if (isEmpty) await deleteSpare(spare, context);
    return undefined;
  });

  const { nodePools, machines, vmis, guestMaintenances, rollouts } = management;
  for (const cache of [nodePools, machines, vmis, guestMaintenances, rollouts])
    cache.onChange(() => keys().forEach((key) => loop.add(key, UNHURRIED_MS)));
}

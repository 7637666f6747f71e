import { isDeleting } from '../../api/object';
import { ENDED_BY_ANNOTATION } from '../../api/ours/labels';
import { HostRollouts } from '../../api/ours/rollouts';
import { CONTROLLER_NAME, hasFinalizer } from '../../core/requests/records';
import { isOver } from '../../core/rollouts/snapshot';
import { withoutStrayTaints } from '../../core/rollouts/steering';
import { ignoring } from '../../kube/errors';
import { awaitNone } from '../runtime/await-none';
import type { Context } from '../runtime/context';

/** For uninstalling. Rollouts are ended, not deleted, so that their receipts stay. */
export function endRollouts({ client, management }: Context, deadline: number): Promise<void> {
  return awaitNone(deadline, async () => {
    const left = management.rollouts.list().filter((one) => !isOver(one) && !one.spec.ended && !isDeleting(one));
    const ending = { metadata: { annotations: { [ENDED_BY_ANNOTATION]: CONTROLLER_NAME } }, spec: { ended: true } };
    for (const rollout of left) {
      if (rollout.spec.dryRun) await client.delete(HostRollouts, rollout.metadata).catch(ignoring(409));
      else await management.rollouts.patch(rollout, ending).catch(ignoring(404, 409));
    }
    return left.map(({ metadata }) => `rollout ${metadata.name}`);
  });
}

export const awaitRolloutsOver = ({ management }: Context, deadline: number): Promise<void> =>
  awaitNone(deadline, () => [
    ...management.rollouts
      .list()
      .filter((rollout) => !isOver(rollout) || hasFinalizer(rollout))
      .map(({ metadata, status }) => `rollout ${metadata.name} (${status?.message})`),
    ...management.nodes
      .list()
      .filter((host) => withoutStrayTaints(host, management))
      .map(({ metadata }) => `a rollout's taint on host ${metadata.name}`),
  ]);

import { ENDED_BY_ANNOTATION, FINALIZER, HOST_LABEL, REQUESTER_ANNOTATION, ROLLOUT_LABEL } from '../../api/ours/labels';
import { HostMaintenances } from '../../api/ours/maintenance';
import type { HostRollout } from '../../api/ours/rollouts';
import { toLabels } from '../../core/requests/labels';
import { requesterOf } from '../../core/requests/records';
import type { RolloutStep } from '../../core/rollouts/snapshot';
import { ignoring } from '../../kube/errors';
import type { Context } from '../runtime/context';

export function takeRolloutStep(step: RolloutStep, rollout: HostRollout, context: Context): Promise<unknown> {
  const { client, management } = context;
  switch (step.do) {
    case 'ConfirmAbsent':
      return management.hostMaintenances.confirm({ name: step.name }, undefined);
    case 'SetTaints':
      return management.nodes.patch(step.host, { spec: { taints: step.taints } });
    case 'CreateMaintenance': {
      // It has no owner: the garbage collector's deletion would uncordon a host that is off, and erase its record.
      const metadata = {
        name: step.name,
        labels: toLabels({ [ROLLOUT_LABEL]: rollout.metadata.name, [HOST_LABEL]: step.spec.nodeName }),
        annotations: { [REQUESTER_ANNOTATION]: requesterOf(rollout) ?? '' },
        finalizers: [FINALIZER],
      };
      return client.create(HostMaintenances, { metadata, spec: step.spec }).catch(ignoring(409));
    }
    case 'EndMaintenance':
      return management.hostMaintenances.patch(step.maintenance, {
        metadata: { annotations: { [ENDED_BY_ANNOTATION]: step.by } },
        spec: { ended: true },
      });
  }
}

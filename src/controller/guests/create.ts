import { createHash } from 'node:crypto';
import {
  CAUSE_ANNOTATION,
  FINALIZER,
  HOST_LABEL,
  REQUESTER_ANNOTATION,
  ROLLOUT_LABEL,
  TENANT_LABEL,
} from '../../api/ours/labels';
import { GuestMaintenances } from '../../api/ours/maintenance';
import type { NewOperation } from '../../core/gates/operations';
import { toLabels } from '../../core/requests/labels';
import type { Client } from '../../kube/client';
import { ignoring } from '../../kube/errors';

/** Any replica may call this, any number of times: the name makes it one object. */
export async function createOperation(client: Client, operation: NewOperation): Promise<void> {
  const { vmi, key, cause, action, reason, requester, tenant, rollout } = operation;
  const { namespace, name } = vmi.metadata;
  const suffix = createHash('sha256').update(key).digest('hex').slice(0, 8);
  const annotations = {
    [CAUSE_ANNOTATION]: JSON.stringify(cause),
    ...(requester && { [REQUESTER_ANNOTATION]: requester }),
  };
  const labels = toLabels({ [TENANT_LABEL]: tenant, [HOST_LABEL]: cause.host, [ROLLOUT_LABEL]: rollout });
  await client
    .create(GuestMaintenances, {
      metadata: { namespace, name: `${name}-${suffix}`, labels, annotations, finalizers: [FINALIZER] },
      spec: { virtualMachineName: name, action, reason },
    })
    .catch(ignoring(409));
}

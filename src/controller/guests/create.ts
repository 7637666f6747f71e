import { createHash } from 'node:crypto';
import { CAUSE_ANNOTATION, FINALIZER, REQUESTER_ANNOTATION } from '../../api/ours/labels';
import { GuestMaintenances } from '../../api/ours/maintenance';
import type { NewOperation } from '../../core/gates/operations';
import type { Client } from '../../kube/client';
import { ignoring } from '../../kube/errors';

/** Any replica may call this, any number of times: the name makes it one object. */
export async function createOperation(client: Client, operation: NewOperation): Promise<void> {
  const { vmi, key, cause, action, reason, requester } = operation;
  const { namespace, name } = vmi.metadata;
  const suffix = createHash('sha256').update(key).digest('hex').slice(0, 8);
  const annotations = {
    [CAUSE_ANNOTATION]: JSON.stringify(cause),
    ...(requester && { [REQUESTER_ANNOTATION]: requester }),
  };
  await client
    .create(GuestMaintenances, {
      metadata: { namespace, name: `${name}-${suffix}`, annotations, finalizers: [FINALIZER] },
      spec: { virtualMachineName: name, action, reason },
    })
    .catch(ignoring(409));
}

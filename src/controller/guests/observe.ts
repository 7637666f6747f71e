import { GuestMaintenances } from '../../api/ours/maintenance';
import type { NewOperation } from '../../core/gates/operations';
import { isOurDoing, recordOfChange } from '../../core/observe/sighting';
import { ignoring, messageOf } from '../../kube/errors';
import { Queue } from '../../kube/queue';
import { type Context, snapshotOf } from '../runtime/context';
import { createOperation } from './create';

/**
 * Leaves a record of each observed tenant's VM that goes down. Every replica does this, and they agree on the record's
 * name: the drain that takes a VM down may be evicting the leader at that moment.
 */
export function recordObservedVMs(context: Context): void {
  const { management, client, log } = context;
  const unwritten = new Map<string, NewOperation>();

  async function write(key: string): Promise<undefined> {
    const record = unwritten.get(key);
    if (!record) return;
    const { namespace, name } = record.vmi.metadata;
    // The cache may not show yet the request that took the VM down.
    const live = await client.list(GuestMaintenances, { namespace, fieldSelector: `spec.virtualMachineName=${name}` });
    // A namespace that is being deleted takes no more objects.
    if (!isOurDoing(record.vmi, live)) await createOperation(client, record).catch(ignoring(403, 404));
    unwritten.delete(key);
  }

  const onError = (_key: string, error: unknown): void =>
    log.warn({ error: messageOf(error) }, 'could not record an observed VM, and will try again');
  // It goes on while the replica shuts down.
  const queue = new Queue(write, onError, new AbortController().signal);
  management.vmis.onChange((vmi, before, deleted) => {
    const record = before && recordOfChange({ before, after: deleted ? undefined : vmi }, snapshotOf(context));
    if (!record) return;
    unwritten.set(record.key, record);
    queue.add(record.key);
  });
}

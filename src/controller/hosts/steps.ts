import pMap from 'p-map';
import { Leases, Nodes } from '../../api/upstream/kubernetes';
import { ownerReferenceTo } from '../../api/object';
import type { HostStep } from '../../core/hosts/plan';
import { LEASE_HOLDER, NODE_LEASE_SECONDS, nodeLeaseName } from '../../core/hosts/preconditions';
import { microTime } from '../../kube/lease';
import type { Context } from '../runtime/context';
import { createOperation } from '../guests/create';

export async function takeHostStep(step: HostStep, context: Context): Promise<void> {
  const { client, management } = context;
  switch (step.do) {
    case 'TakeLease':
      return takeLease(step, context);
    case 'DropLease':
      return client.delete(Leases, step.lease.metadata);
    case 'PatchHost':
      await management.nodes.patch(step.host, step.patch);
      return;
    case 'StartOperations':
      await pMap(step.operations, (operation) => createOperation(client, operation), {
        concurrency: 32,
        stopOnError: false,
      });
      return;
    case 'Evict':
      return management.evictor.evict(step.evictions);
  }
}

async function takeLease(
  { host, lease }: HostStep & { do: 'TakeLease' },
  { client, management, config }: Context,
): Promise<void> {
  const now = microTime(Date.now());
  const acquireTime = lease?.spec?.holderIdentity === LEASE_HOLDER ? lease.spec.acquireTime : now;
  const spec = { holderIdentity: LEASE_HOLDER, leaseDurationSeconds: NODE_LEASE_SECONDS, acquireTime, renewTime: now };
  if (lease) {
    management.nodeLeases.absorb(await client.replace(Leases, { ...lease, spec }));
    return;
  }
  const ref = { namespace: config.medik8s.leaseNamespace, name: nodeLeaseName(host.metadata.name) };
  await client.create(Leases, { metadata: { ...ref, ownerReferences: [ownerReferenceTo(Nodes, host)] }, spec });
}

import pMap from 'p-map';
import { keyOf, ownerReferenceTo } from '../../api/object';
import { Leases, type Node, Nodes, Pods } from '../../api/upstream/kubernetes';
import { mustLeave } from '../../core/drain/evictions';
import { LEASE_HOLDER, NODE_LEASE_SECONDS, nodeLeaseName } from '../../core/hosts/medik8s';
import type { HostStep } from '../../core/hosts/snapshot';
import { microTime } from '../../kube/lease';
import { StaleViewError } from '../../kube/staleness';
import { createOperation } from '../guests/create';
import type { Context } from '../runtime/context';
import type { HoldWriter } from '../runtime/hold-writer';

export async function takeHostStep(step: HostStep, holds: HoldWriter, context: Context): Promise<void> {
  const { client, management } = context;
  switch (step.do) {
    case 'ConfirmEmpty':
      return confirmEmpty(step.host, context);
    case 'ConfirmLease':
      return management.nodeLeases.confirm(step.ref, step.seen);
    case 'TakeLease':
      return takeLease(step, context);
    case 'DropLease':
      return client.delete(Leases, step.lease.metadata);
    case 'PatchHost':
      return holds.write(management.nodes, step.host, step.patch);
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

async function confirmEmpty(host: Node, { client, management }: Context): Promise<void> {
  const { name } = host.metadata;
  const [pods] = await Promise.all([
    client.list(Pods, { fieldSelector: `spec.nodeName=${name}` }),
    management.nodes.confirm({ name }, host),
  ]);
  const occupant = pods.find((pod) => mustLeave(pod, host, management));
  if (occupant) throw new StaleViewError(`pod ${keyOf(occupant.metadata)} is on host ${name}`);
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

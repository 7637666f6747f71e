import { Pods } from '../../../src/api/upstream/kubernetes';
import { conditionOf, hasCondition } from '../../../src/api/object';
import type { Cluster } from '../cluster';
import { isFinished } from '../kubelet/pod-state';
import { domainOf, instanceOf, Instances, isFinal, type Migration, Migrations, VIRT_API } from './types';

export interface AdmissionRequest<T = unknown> {
  uid: string;
  namespace: string;
  name: string;
  dryRun?: boolean;
  object: T;
}

/** Why the request is refused; undefined lets it through. */
export type Objection = { code: number; message: string } | undefined;

/** virt-api's eviction webhook: validating, yet it marks the instance. */
export async function admitEviction(
  cluster: Cluster,
  request: AdmissionRequest<{ deleteOptions?: { dryRun?: string[] } }>,
): Promise<Objection> {
  const client = cluster.as(VIRT_API);
  const refuse = (message: string): Objection => ({ code: 429, message });
  const pod = await client.find(Pods, request);
  const [ref] = pod && !isFinished(pod) ? domainOf(pod) : [];
  if (!pod || !ref) return;
  const vmi = await client.find(Instances, ref);
  if (!vmi) return refuse(`kubevirt failed getting the vmi: virtualmachineinstances "${ref.name}" not found`);

  const strategy = vmi.spec.evictionStrategy ?? 'None';
  const migratable = hasCondition(vmi, 'LiveMigratable');
  if (strategy === 'None' || (strategy === 'LiveMigrateIfPossible' && !migratable)) return;
  if (strategy === 'LiveMigrate' && !migratable) {
    return refuse(`VMI ${ref.name} is configured with an eviction strategy but is not live-migratable`);
  }

  const triggered = `Eviction triggered evacuation of VMI "${ref.namespace}/${ref.name}"`;
  if (vmi.status?.evacuationNodeName) return refuse(`Evacuation in progress: ${triggered}`);
  if (vmi.status?.nodeName !== pod.spec.nodeName) return refuse('Eviction request for target Pod');
  if (!request.dryRun && !request.object.deleteOptions?.dryRun?.length) {
    await client.patch(Instances, ref, { status: { evacuationNodeName: pod.spec.nodeName } });
  }
  return refuse(triggered);
}

export async function admitMigration(cluster: Cluster, request: AdmissionRequest<Migration>): Promise<Objection> {
  const client = cluster.as(VIRT_API);
  const refuse = (message: string): Objection => ({ code: 400, message });
  const { namespace } = request;
  const name = request.object.spec?.vmiName;
  if (!name) return refuse('vmiName is missing');

  const vmi = await client.find(Instances, { namespace, name });
  if (!vmi) return refuse(`the VMI "${namespace}/${name}" does not exist`);
  if (isFinal(vmi)) return refuse('Cannot migrate VMI in finalized state.');
  const migratable = conditionOf(vmi, 'LiveMigratable');
  if (migratable?.status === 'False') {
    return refuse(`Cannot migrate VMI, Reason: ${migratable.reason}, Message: ${migratable.message}`);
  }
  const migrations = await client.list(Migrations, { namespace });
  const active = migrations.find((other) => instanceOf(other).name === name && !isFinal(other));
  if (!active) return;
  return refuse(
    `in-flight migration detected. Active migration job (${active.metadata.uid}) is currently already in progress for VMI ${name}.`,
  );
}

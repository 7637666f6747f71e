import pMap from 'p-map';
import { HostedClusters, Machines, NODE_POOL_KEY, NodePools } from '../../src/api/upstream/hypershift';
import { Namespaces, Nodes, Pods } from '../../src/api/upstream/kubernetes';
import { VirtualMachineInstances, VirtualMachines } from '../../src/api/upstream/kubevirt';
import { type KubeObject, type Metadata, ownerReferenceTo, type Resource } from '../../src/api/object';
import type { Client } from '../../src/kube/client';
import { ignoring } from '../../src/kube/errors';
import { INERT_LABEL } from '../lab/faults';

export const VMS_PER_TENANT = 6;
const TENANTS_PER_HOST = 4;

type Original = KubeObject & { spec?: object; status?: object };
type Copier<T> = (metadata: Partial<Metadata>, spec?: object, status?: object) => Promise<T>;

/** Adds copies of tenant-a's management-side objects, which no simulator looks after. */
export async function addIdleTenants(client: Client, from: number, to: number): Promise<void> {
  async function copier<T extends Original>(
    resource: Resource<T>,
    namespace?: string,
    labelSelector?: string,
  ): Promise<Copier<T>> {
    const [original] = await client.list(resource, { namespace, labelSelector });
    if (!original) throw new Error(`There is no ${resource.kind} to copy.`);
    const { labels, annotations } = original.metadata;
    return async (metadata, spec = {}, status = {}) => {
      const body = { spec: { ...original.spec, ...spec }, status: { ...original.status, ...status } };
      const copy = await client.create(resource, {
        metadata: { annotations, ...metadata, labels: { ...labels, [INERT_LABEL]: 'true' } },
        ...body,
      });
      // A VMI has no status subresource.
      await client.patch(resource, copy.metadata, { status: body.status }, 'status').catch(ignoring(404));
      return copy;
    };
  }

  const source = 'clusters-tenant-a';
  const copy = {
    host: await copier(Nodes),
    tenant: await copier(HostedClusters, 'clusters'),
    pool: await copier(NodePools, 'clusters'),
    machine: await copier(Machines, source),
    vm: await copier(VirtualMachines, source),
    vmi: await copier(VirtualMachineInstances, source),
    launcher: await copier(Pods, source, 'kubevirt.io=virt-launcher'),
  };
  const { spec: poolSpec } = await client.get(NodePools, { namespace: 'clusters', name: 'workers-a' });

  async function addTenant(index: number): Promise<void> {
    const name = `idle-${index}`;
    const namespace = `clusters-${name}`;
    const nodeName = `idle-host-${Math.floor(index / TENANTS_PER_HOST)}`;
    const reserved = { taints: [{ key: INERT_LABEL, effect: 'NoSchedule' }] };
    await copy.host({ name: nodeName }, reserved).catch(ignoring(409));
    await client.create(Namespaces, { metadata: { name: namespace, labels: { [INERT_LABEL]: 'true' } } });
    await copy.tenant({ namespace: 'clusters', name }, { infraID: name });
    await copy.pool({ namespace: 'clusters', name }, { ...poolSpec, clusterName: name, replicas: VMS_PER_TENANT });

    for (let number = 0; number < VMS_PER_TENANT; number++) {
      const ref = { namespace, name: `${name}-${number}` };
      const annotations = { [NODE_POOL_KEY]: `clusters/${name}` };
      await copy.machine(
        { ...ref, annotations },
        { clusterName: name, providerID: `kubevirt://${ref.name}` },
        { nodeRef: { name: ref.name } },
      );
      await copy.vm(ref);
      const vmi = await copy.vmi(ref, {}, { nodeName });
      const ownerReferences = [{ ...ownerReferenceTo(VirtualMachineInstances, vmi), controller: true }];
      await copy.launcher({ namespace, name: `virt-launcher-${ref.name}`, ownerReferences }, { nodeName });
    }
  }

  await pMap(
    Array.from({ length: to - from }, (_, offset) => from + offset),
    addTenant,
    { concurrency: 8 },
  );
}

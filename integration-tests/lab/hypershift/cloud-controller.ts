import { type Node, Nodes } from '../../../src/api/upstream/kubernetes';
import { hasCondition, type KubeObject, type Ref } from '../../../src/api/object';
import type { Cluster } from '../cluster';
import { delayOf, hasFault } from '../faults';
import { UNINITIALIZED_TAINT } from '../guests';
import { addressesOf, internalAddressOf } from '../kubelet/kubelets';
import { type Instance, Instances, isFinal, Vms } from '../kubevirt/types';
import type { Tenant } from '../world';

const PROVIDER = 'kubevirt://';
const SHUTDOWN_TAINT = 'node.cloudprovider.kubernetes.io/shutdown';
/** The real one refreshes addresses every 5 minutes. */
const REFRESH_MS = 2_000;

/** KubeVirt's cloud controller. It looks only at instances, so a guest Node goes when its VM is merely stopped. */
export function startCloudController(management: Cluster, { cluster, namespace }: Tenant): void {
  const client = cluster.as('system:serviceaccount:kube-system:cloud-controller-manager');
  const guestOf = ({ metadata }: KubeObject): Ref[] =>
    metadata.namespace === namespace ? [{ name: metadata.name }] : [];

  /** It reads only the interface named default, which a pool with `attachDefaultNetwork: false` lacks. */
  async function refreshAddress(node: Node, vmi: Instance): Promise<number | undefined> {
    const vm = management.cache(Vms).get(vmi.metadata);
    const address = vmi.status?.interfaces?.find(({ name }) => name === 'default')?.ipAddress;
    if (!address || address === internalAddressOf(node) || hasFault(vm, 'address', 'stale')) return;
    const wait = management.remaining(vmi, 'address refresh', delayOf(vm, 'refresh-after', REFRESH_MS));
    const addresses = addressesOf(node.metadata.name, address);
    return wait || void (await cluster.setStatus(Nodes, node, { addresses }, client));
  }

  cluster
    .control('cloud controller', Nodes, async (node) => {
      const { name, uid, resourceVersion } = node.metadata;
      const { providerID, taints = [] } = node.spec ?? {};
      // A foreign provider ID is an error to it, never "gone".
      if (providerID && !providerID.startsWith(PROVIDER)) return;

      const vmi = management.cache(Instances).get({ namespace, name: providerID?.slice(PROVIDER.length) ?? name });
      const ready = hasCondition(node, 'Ready');
      if (!vmi) return providerID && !ready ? void (await client.delete(Nodes, { name, uid })) : undefined;

      const kept = taints.filter(({ key }) => key !== UNINITIALIZED_TAINT && (key !== SHUTDOWN_TAINT || !ready));
      if (!ready && isFinal(vmi) && !kept.some(({ key }) => key === SHUTDOWN_TAINT)) {
        kept.push({ key: SHUTDOWN_TAINT, effect: 'NoSchedule' });
      }
      const spec = { providerID: providerID ?? PROVIDER + name, taints: kept };
      await cluster.update(Nodes, node, { metadata: { resourceVersion }, spec }, client);
      return refreshAddress(node, vmi);
    })
    .on(Instances, guestOf, management)
    .on(Vms, guestOf, management);
}

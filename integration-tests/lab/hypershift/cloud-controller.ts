import { Nodes } from '../../../src/api/kubernetes';
import { hasCondition } from '../../../src/api/object';
import type { Cluster } from '../cluster';
import { UNINITIALIZED_TAINT } from '../guests';
import { Instances, isFinal } from '../kubevirt/types';
import type { Tenant } from '../world';

const PROVIDER = 'kubevirt://';
const SHUTDOWN_TAINT = 'node.cloudprovider.kubernetes.io/shutdown';

/** KubeVirt's cloud controller. It looks only at instances, so a guest Node goes when its VM is merely stopped. */
export function startCloudController(management: Cluster, { cluster, namespace }: Tenant): void {
  const client = cluster.as('system:serviceaccount:kube-system:cloud-controller-manager');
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
    })
    .on(Instances, ({ metadata }) => (metadata.namespace === namespace ? [{ name: metadata.name }] : []), management);
}

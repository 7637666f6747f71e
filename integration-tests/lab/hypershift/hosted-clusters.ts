import { controlPlaneNamespaceOf, HostedClusters, NodePools } from '../../../src/api/upstream/hypershift';
import { Namespaces } from '../../../src/api/upstream/kubernetes';
import { isDeleting } from '../../../src/api/object';
import { type Cluster, identityOf } from '../cluster';
import { CapiClusters } from '../kinds';
import { HYPERSHIFT_FINALIZER } from './node-pools';

/** Tenant deletion: the pools go, undrained, and then the control plane's namespace. */
export function startHostedClusters(cluster: Cluster): void {
  cluster
    .control('hosted clusters', HostedClusters, async (hosted) => {
      if (!isDeleting(hosted)) return;
      const namespace = controlPlaneNamespaceOf(hosted);
      await cluster.client.delete(CapiClusters, { namespace, name: hosted.spec.infraID ?? hosted.metadata.name });

      const pools = (await cluster.client.list(NodePools, { namespace: hosted.metadata.namespace })).filter(
        ({ spec }) => spec.clusterName === hosted.metadata.name,
      );
      for (const pool of pools) await cluster.client.delete(NodePools, identityOf(pool));
      if (pools.length > 0) return;

      const remains = await cluster.lookUp(Namespaces, { name: namespace });
      if (!remains) await cluster.setFinalizer(HostedClusters, hosted, HYPERSHIFT_FINALIZER, false);
      else if (!isDeleting(remains)) await cluster.client.delete(Namespaces, { name: namespace });
    })
    .on(NodePools)
    .on(Namespaces);
}

import { type Cluster, Clusters } from '../../api/upstream/agents';
import type { HostedCluster } from '../../api/upstream/hypershift';
import { ownerReferenceTo } from '../../api/object';
import { PROVIDER_LABEL } from '../../api/ours/pools';
import type { Manifest } from './manifests';

/** The chart's ClusterRoles and its admission policy know this name. It must not be HyperShift's `capi-provider`. */
export const PROVIDER_NAME = 'guest-drain-agent-provider';

/** Several tenants can draw on one Agent namespace. */
const inventoryBindingName = (namespace: string): string => `${PROVIDER_NAME}-${namespace}`;

const metadataIn = (namespace: string): Manifest['metadata'] => ({
  namespace,
  name: PROVIDER_NAME,
  labels: { [PROVIDER_LABEL]: namespace },
});

export const serviceAccountFor = (namespace: string): Manifest => ({ metadata: metadataIn(namespace) });

export function roleBindingsFor(namespace: string, agentNamespace: string): Manifest[] {
  const binding = (role: string, metadata: Manifest['metadata']): Manifest => ({
    metadata,
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: role },
    subjects: [{ kind: 'ServiceAccount', namespace, name: PROVIDER_NAME }],
  });
  const inInventory = { ...metadataIn(namespace), namespace: agentNamespace, name: inventoryBindingName(namespace) };
  return [binding(PROVIDER_NAME, metadataIn(namespace)), binding(`${PROVIDER_NAME}-inventory`, inInventory)];
}

/** Nothing owns it: it has to outlive the Cluster to release the last machines. */
export function deploymentFor(namespace: string, agentNamespace: string, image: string): Manifest {
  const selector = { 'app.kubernetes.io/name': PROVIDER_NAME };
  const container = {
    name: 'manager',
    image,
    command: ['/manager'],
    args: ['--namespace', namespace, '--agent-namespace', agentNamespace, '--leader-elect'],
    livenessProbe: { httpGet: { path: '/healthz', port: 8081 }, initialDelaySeconds: 15 },
    readinessProbe: { httpGet: { path: '/readyz', port: 8081 } },
    resources: { requests: { cpu: '10m', memory: '100Mi' } },
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  };
  return {
    metadata: metadataIn(namespace),
    spec: {
      replicas: 1,
      selector: { matchLabels: selector },
      template: {
        metadata: {
          labels: {
            ...selector,
            [PROVIDER_LABEL]: namespace,
            'hypershift.openshift.io/need-management-kas-access': 'true',
          },
        },
        spec: {
          serviceAccountName: PROVIDER_NAME,
          imagePullSecrets: [{ name: 'pull-secret' }],
          securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
          containers: [container],
        },
      },
    },
  };
}

/** The provider finds it by the name in the Cluster's infrastructureRef, and ignores the kind there. */
export function agentClusterFor(tenant: HostedCluster, cluster: Cluster): Manifest {
  const { namespace = '', name } = cluster.metadata;
  return {
    metadata: {
      ...metadataIn(namespace),
      name: cluster.spec?.infrastructureRef?.name ?? name,
      // The provider 2.17 ignores an owner of any other version, whichever one the Cluster was read in.
      ownerReferences: [{ ...ownerReferenceTo(Clusters, cluster), apiVersion: 'cluster.x-k8s.io/v1beta1' }],
    },
    spec: {
      controlPlaneEndpoint: tenant.status?.controlPlaneEndpoint,
      ignitionEndpoint: {
        url: `https://${tenant.status?.ignitionEndpoint}/ignition`,
        caCertificateReference: { namespace, name: 'ignition-server-ca-cert' },
      },
    },
  };
}

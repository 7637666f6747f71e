import { CLAIM_LABEL, CLAIM_NAMESPACE_ANNOTATION } from '../../../api/upstream/agents';

export const NOW = Date.parse('2026-03-01T12:00:00Z');
export const CONTROL_PLANE = 'clusters-shop';

export const meta = (name, namespace = undefined, extra = {}) => ({
  name,
  namespace,
  uid: `${name}-uid-0000`,
  resourceVersion: '1',
  creationTimestamp: '2026-03-01T11:00:00Z',
  ...extra,
});

export const holds = (...types) =>
  types.map((type) => ({ type, status: 'True', lastTransitionTime: '2026-03-01T11:30:00Z' }));

export const tenant = (type, spec = {}, status = {}) => ({
  metadata: meta('shop', 'clusters'),
  spec: {
    infraID: 'shop-1',
    release: { image: 'registry.example/release:4.22.3-multi' },
    platform: { type, agent: type === 'Agent' ? { agentNamespace: 'inventory' } : undefined },
    ...spec,
  },
  status: {
    conditions: holds('Available'),
    ignitionEndpoint: 'ignition.example',
    controlPlaneEndpoint: { host: 'api.example', port: 6443 },
    version: { desired: { version: '4.22.3' } },
    ...status,
  },
});

export const nodePool = (name, type, spec = {}) => ({
  metadata: meta(name, 'clusters'),
  spec: { clusterName: 'shop', replicas: 0, platform: { type }, ...spec },
});

export const vmPool = (kubeVirt = {}, spec = {}) => ({
  metadata: meta('vms', 'clusters'),
  spec: {
    clusterName: 'shop',
    provider: 'KubeVirt',
    initialReplicas: 2,
    kubeVirt: {
      namespace: 'pool-vms',
      cores: 4,
      memory: '16Gi',
      rootVolume: { size: '120Gi' },
      network: 'net',
      ...kubeVirt,
    },
    ...spec,
  },
});

export const serverPool = (spec = {}) => ({
  metadata: meta('servers', 'clusters'),
  spec: {
    clusterName: 'shop',
    provider: 'BareMetal',
    initialReplicas: 1,
    bareMetal: { agentNamespace: 'inventory' },
    ...spec,
  },
});

export const machine = (name, providerID = undefined, node = undefined) => ({
  metadata: meta(name, CONTROL_PLANE),
  spec: { clusterName: 'shop-1', providerID, infrastructureRef: { name } },
  status: node ? { nodeRef: { name: node }, conditions: holds('NodeHealthy') } : {},
});

export const agent = (name, inventory = {}, claimant = undefined) => ({
  metadata: meta(name, 'inventory', {
    labels: claimant ? { [CLAIM_LABEL]: claimant } : {},
    annotations: claimant ? { [CLAIM_NAMESPACE_ANNOTATION]: CONTROL_PLANE } : {},
  }),
  spec: { approved: true },
  status: {
    conditions: holds('Connected', 'Validated'),
    inventory: { hostname: name, cpu: { count: 16 }, memory: { physicalBytes: 64 * 2 ** 30 }, ...inventory },
  },
});

/** As the API server applies one. */
export function mergePatch(object, patch) {
  if (typeof patch !== 'object' || Array.isArray(patch)) return patch;
  const merged = { ...object };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) Reflect.deleteProperty(merged, key);
    else if (value !== undefined) merged[key] = mergePatch(merged[key], value);
  }
  return merged;
}

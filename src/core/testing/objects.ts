import { createHash } from 'node:crypto';
import type { Node, Pod, PodDisruptionBudget } from '../../api/upstream/kubernetes';
import { type Metadata, refOf } from '../../api/object';
import { ManagementCaches } from '../../controller/clusters/management';
import { TenantCaches } from '../../controller/clusters/tenant-caches';
import { parseConfig } from '../../controller/runtime/config';
import type { Client } from '../../kube/client';

export const T0 = Date.parse('2026-01-01T00:00:00Z');
export const settings = parseConfig('');

// The controller's own caches and indexes, never started and filled by hand.
export const emptyManagement = () => new ManagementCaches({} as Client, settings);
export const emptyTenant = () => new TenantCaches({} as Client);

let serial = 0;

export function meta(key: string, rest: Partial<Metadata> = {}): Metadata {
  const uid = createHash('md5').update(String(++serial)).digest('hex');
  return {
    ...refOf(key),
    uid,
    resourceVersion: '1',
    generation: 1,
    creationTimestamp: new Date(T0).toISOString(),
    ...rest,
  };
}

export const ownedBy = (kind: string, name: string, uid = `${name}-uid`) => [
  { apiVersion: 'apps/v1', kind, name, uid, controller: true },
];

export const node = (
  name: string,
  { ready = 'True', memory = '64Gi', labels = {}, ...spec }: Record<string, unknown> = {},
) =>
  ({
    metadata: meta(name, { labels: { 'kubernetes.io/hostname': name, ...(labels as object) } }),
    spec,
    status: { conditions: [{ type: 'Ready', status: ready }], allocatable: { cpu: '16', memory, pods: '110' } },
  }) as Node;

interface PodOptions extends Partial<Metadata> {
  spec?: Partial<Pod['spec']>;
  memory?: string;
  phase?: string;
  ready?: boolean;
}

export function pod(key: string, nodeName: string, options: PodOptions = {}): Pod {
  const { spec, memory = '1Gi', phase = 'Running', ready = true, ...metadata } = options;
  return {
    metadata: meta(key, { ownerReferences: ownedBy('ReplicaSet', 'web'), ...metadata }),
    spec: { nodeName, containers: [{ name: 'main', resources: { requests: { memory } } }], ...spec },
    status: { phase, conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }] },
  };
}

export const budget = (
  key: string,
  { allowed = 0, expected = 3, desired = 2, resourceVersion = '1' } = {},
): PodDisruptionBudget => ({
  metadata: meta(key, { resourceVersion }),
  spec: { selector: {} },
  status: {
    observedGeneration: 1,
    disruptionsAllowed: allowed,
    expectedPods: expected,
    desiredHealthy: desired,
    currentHealthy: desired + allowed,
  },
});

/** A JSON merge patch. */
export function patched<T>(object: T, patch: object): T {
  const result: Record<string, unknown> = { ...(object as object) };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) Reflect.deleteProperty(result, key);
    else result[key] = typeof value === 'object' && !Array.isArray(value) ? patched(result[key], value) : value;
  }
  return result as T;
}

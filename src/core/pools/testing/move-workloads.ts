import { pod } from './move-site';
import { meta } from './objects';

export const reasons = (findings = []) => [...new Set(findings.map(({ reason }) => reason))];
export const UNTIL_DRAINING = ['reconcile', 'scale', 'join'];
export const LEAVING = { sourceNodes: ['old-1', 'old-2'] };
export const at = (ms) => new Date(ms).toISOString();

/** A workload with a pod on each of these nodes. */
export function replicas(site, name, nodes, spec = {}, kind = 'ReplicaSet') {
  const apiVersion = kind === 'ReplicaSet' ? 'apps/v1' : 'example.com/v1';
  const ownerReferences = [{ apiVersion, kind, name, uid: name, controller: true }];
  const pods = nodes.map((node, index) => {
    const one = pod(`${name}-${site.pods.length + index}`, node, spec);
    return { ...one, metadata: { ...one.metadata, labels: { app: name }, ownerReferences } };
  });
  site.pods.push(...pods);
  if (kind === 'ReplicaSet' && !site.replicators.some(({ metadata }) => metadata.uid === name))
    site.replicators.push({ kind, metadata: meta(name, 'shop', { uid: name }), spec: { replicas: nodes.length } });
  return pods;
}

export function protect(site, app, { expected, healthy = expected, desired }, name = app) {
  const counts = { expectedPods: expected, currentHealthy: healthy, desiredHealthy: desired };
  const status = { ...counts, disruptionsAllowed: Math.max(0, healthy - desired) };
  site.budgets = site.budgets.filter(({ metadata }) => metadata.name !== name);
  site.budgets.push({ metadata: meta(name, 'shop'), spec: { selector: { matchLabels: { app } } }, status });
}

import { KEEP_ANNOTATION } from '../../api/ours/labels';
import type { KubeObject } from '../../api/object';
import { toTimestamp } from '../objects/units';

/** Argo CD or Flux would create an expired request again, and it would run again. */
const GITOPS_KEYS = [
  'argocd.argoproj.io/tracking-id',
  'app.kubernetes.io/instance',
  'kustomize.toolkit.fluxcd.io/name',
  'helm.toolkit.fluxcd.io/name',
];

export function isKept({ metadata }: KubeObject): boolean {
  const keys = { ...metadata.labels, ...metadata.annotations };
  return keys[KEEP_ANNOTATION]?.toLowerCase() === 'true' || GITOPS_KEYS.some((key) => key in keys);
}

export const expiryOf = (object: KubeObject, from: string, retentionMs: number): string | undefined =>
  isKept(object) ? undefined : toTimestamp(Date.parse(from) + retentionMs);

const PREVIEW_HEARTBEAT_MS = 25_000;

/** Renews a preview's date often enough to show that it is current, and seldom enough to cost nothing. */
export function previewHeartbeat(previous: string | undefined, now: number): { observedAt: string; wakeAt: number } {
  const observedAt = previous && now < Date.parse(previous) + PREVIEW_HEARTBEAT_MS ? previous : toTimestamp(now);
  return { observedAt, wakeAt: Date.parse(observedAt) + PREVIEW_HEARTBEAT_MS };
}

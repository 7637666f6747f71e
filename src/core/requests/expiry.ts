import type { KubeObject } from '../../api/object';
import { KEEP_ANNOTATION } from '../../api/ours/labels';
import type { Snapshot } from '../objects/cluster';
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

/** A preview's `observedAt` is renewed often enough to show that it is current, and seldom enough to cost nothing. */
export function previewDates(
  request: KubeObject & { status?: { observedAt?: string } },
  { settings, now }: Snapshot,
): { observedAt: string; expiresAt?: string; wakeAt: number } {
  const previous = request.status?.observedAt;
  const observedAt = previous && now < Date.parse(previous) + PREVIEW_HEARTBEAT_MS ? previous : toTimestamp(now);
  const expiresAt = expiryOf(request, request.metadata.creationTimestamp, settings.retention.previews);
  return { observedAt, expiresAt, wakeAt: Date.parse(observedAt) + PREVIEW_HEARTBEAT_MS };
}

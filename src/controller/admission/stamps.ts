import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../../api/object';
import {
  CAUSE_ANNOTATION,
  ENDED_BY_ANNOTATION,
  FINALIZER,
  FORCED_BY_ANNOTATION,
  HOST_LABEL,
  REQUESTER_ANNOTATION,
  ROLLOUT_LABEL,
  TENANT_LABEL,
} from '../../api/ours/labels';
import { hasFinalizer } from '../../core/requests/records';

/** A request as admission sees it, before its schema is checked. */
export type Submitted = KubeObject & { spec?: { dryRun?: boolean; force?: object; ended?: boolean } };

/** Only the controller sets these. The chart's webhook lists them too, so that it is called when one changes. */
const GUARDED_LABELS = [TENANT_LABEL, HOST_LABEL, ROLLOUT_LABEL];

/** A request that is ended from the outset, as one restored from Git may be, starts nothing. */
export const startsWork = (request: Submitted, before: Submitted | undefined): boolean =>
  !request.spec?.dryRun && !request.spec?.ended && (!before || before.spec?.dryRun === true);

/** A JSON patch that records what this user does, and undoes their changes to what is on record. */
export function stamp(request: Submitted, before: Submitted | undefined, user: string): object[] {
  const kept = before?.metadata.annotations ?? {};
  // Whoever last shaped a dry run, or made it real, is the one who asked.
  const asks = !before || (before.spec?.dryRun && !isDeepStrictEqual(request.spec, before.spec));
  const forces = request.spec?.force && (asks || !before.spec?.force);
  const ends = request.spec?.ended && !before?.spec?.ended;
  const annotations = {
    ...request.metadata.annotations,
    [REQUESTER_ANNOTATION]: asks ? user : kept[REQUESTER_ANNOTATION],
    [FORCED_BY_ANNOTATION]: forces ? user : kept[FORCED_BY_ANNOTATION],
    [ENDED_BY_ANNOTATION]: ends ? user : kept[ENDED_BY_ANNOTATION],
    [CAUSE_ANNOTATION]: kept[CAUSE_ANNOTATION],
  };
  const labels = {
    ...request.metadata.labels,
    ...Object.fromEntries(GUARDED_LABELS.map((key) => [key, before?.metadata.labels?.[key]])),
  };
  return [
    { op: 'add', path: '/metadata/annotations', value: annotations },
    { op: 'add', path: '/metadata/labels', value: labels },
  ];
}

/** Kubernetes ignores a finalizer that is added while a deletion is in flight, so the driver's own could come too late. */
export function addFinalizer(request: Submitted, before: Submitted | undefined): object[] {
  if (!startsWork(request, before) || hasFinalizer(request)) return [];
  return [{ op: 'add', path: '/metadata/finalizers', value: [...(request.metadata.finalizers ?? []), FINALIZER] }];
}

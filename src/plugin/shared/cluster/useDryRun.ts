import { useEffect, useState } from 'react';
import type { KubeObject, Resource } from '../../../api/object';
import { PREVIEW_PREFIX } from '../../../core/requests/plan';
import { useObject } from './watch';
import { create, discard, draftOf, messageOf } from './write';

export interface DryRun<T> {
  /** The object, once the controller has written its plan. */
  plan?: T;
  /** Why there will be no plan. */
  error?: string;
}

const PAUSE_MS = 400;

/** Its dialog deletes it on closing, so it must never be made real. */
export const belongsToDialog = ({ metadata }: KubeObject): boolean =>
  'generateName' in metadata && metadata.generateName === PREVIEW_PREFIX;

/** The text once typing has paused. Until then there is none, so a plan is never shown for other input. */
function useSettled(text: string | undefined): string | undefined {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled === text ? text : undefined;
}

/**
 * Keeps a dry run of the spec in the cluster, replaces it when the spec changes or the controller expires it,
 * and deletes it on the way out. The real request is a new object, so this can never delete work that has started.
 */
export function useDryRun<T extends KubeObject & { status?: object }>(
  resource: Resource<T>,
  spec: object | undefined,
  namespace?: string,
): DryRun<T> {
  const draft = spec && draftOf(resource, { namespace, generateName: PREVIEW_PREFIX }, { ...spec, dryRun: true });
  const json = useSettled(JSON.stringify(draft));
  const [result, setResult] = useState<{ json: string; created?: T; error?: string }>();
  const [expiredUid, setExpiredUid] = useState<string>();
  const { created, error } = (result?.json === json && result) || {};
  const watch = useObject(resource, created?.metadata);

  useEffect(() => {
    if (!json) return;
    let isWanted = true;
    const creation = create(resource, JSON.parse(json));
    creation.then(
      (created) => isWanted && setResult({ json, created }),
      (failure: unknown) => isWanted && setResult({ json, error: messageOf(failure) }),
    );
    // A dry run that cannot be deleted now is harmless, and expires.
    const cleanUp = (): void => void creation.then((object) => discard(resource, object)).catch(() => undefined);
    addEventListener('pagehide', cleanUp);
    return () => {
      isWanted = false;
      // The same spec may come back, and must then be asked about afresh.
      setResult(undefined);
      removeEventListener('pagehide', cleanUp);
      cleanUp();
    };
  }, [resource, json, expiredUid]);

  const live = watch.data?.metadata.uid === created?.metadata.uid ? watch.data : undefined;
  const [plannedUid, setPlannedUid] = useState<string>();
  if (live?.status && plannedUid !== live.metadata.uid) setPlannedUid(live.metadata.uid);
  if (created && !live && plannedUid === created.metadata.uid && expiredUid !== plannedUid) setExpiredUid(plannedUid);

  return { plan: live?.status && live, error: error ?? (watch.error && messageOf(watch.error)) };
}

import { useK8sModel, useK8sWatchResource } from '@openshift-console/dynamic-plugin-sdk';
import { useMemo } from 'react';
import type { KubeObject, Ref, Resource } from '../../../api/object';
import { groupVersionKindOf } from './models';

export interface Watch<T> {
  resource: Resource;
  data: T;
  /** `stale` still has data, from before the connection failed. `notInstalled` means that the kind is not served. */
  state: 'loading' | 'ready' | 'stale' | 'forbidden' | 'notInstalled' | 'failed';
  error?: Error;
}

export interface Query {
  namespace?: string;
  labels?: Record<string, string>;
  fieldSelector?: string;
}

const NOTHING: never[] = [];

/** Equal queries share one connection. A null query watches nothing, and is ready and empty. */
export function useList<T extends KubeObject>(resource: Resource<T>, query: Query | null = {}): Watch<T[]> {
  const groupVersionKind = groupVersionKindOf(resource);
  const [model] = useK8sModel(groupVersionKind);
  const [items, loaded, error] = useK8sWatchResource<T[]>(
    query && {
      groupVersionKind,
      isList: true,
      namespace: query.namespace,
      fieldSelector: query.fieldSelector,
      selector: query.labels && { matchLabels: query.labels },
    },
  );
  const state = stateOf(loaded, error, model !== undefined);
  const data = items?.length ? items : NOTHING;
  return useMemo(() => ({ resource, data, state, error: error || undefined }), [resource, data, state, error]);
}

/** Watches a list of one, because the SDK's watch of a single object never reports its deletion. */
export function useObject<T extends KubeObject>(resource: Resource<T>, ref: Ref | undefined): Watch<T | undefined> {
  const list = useList(resource, ref ? { namespace: ref.namespace, fieldSelector: `metadata.name=${ref.name}` } : null);
  return useMemo(() => ({ ...list, data: list.data[0] }), [list]);
}

function stateOf(loaded: boolean, error: { code?: number } | undefined, isServed: boolean): Watch<unknown>['state'] {
  if (!error) return loaded ? 'ready' : 'loading';
  if (!isServed || error.code === 404) return 'notInstalled';
  if (error.code === 403) return 'forbidden';
  return loaded ? 'stale' : 'failed';
}

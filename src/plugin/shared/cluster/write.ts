import { k8sCreate, k8sDelete, k8sPatch, type Patch } from '@openshift-console/dynamic-plugin-sdk';
import type { KubeObject, Metadata, Resource } from '../../../api/object';
import { modelOf } from './models';

/** An object that has not been stored yet. */
export interface Draft {
  apiVersion: string;
  kind: string;
  metadata: Partial<Metadata> & { generateName?: string };
  spec?: object;
}

export const draftOf = ({ apiVersion, kind }: Resource, metadata: Draft['metadata'], spec: object): Draft => ({
  apiVersion,
  kind,
  metadata,
  spec,
});

/** Such as host-1-20260131-093000. Keep it while a dialog is open, so that a retry cannot start twice. */
export function suggestName(target: string): string {
  const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  return `${target.split('.')[0]?.slice(0, 47)}-${time}`;
}

export const create = async <T extends KubeObject>(resource: Resource<T>, draft: Draft): Promise<T> =>
  (await k8sCreate({ model: modelOf(resource), data: draft })) as T;

// The writes below name the UID, so that they never hit a namesake of the object that the user saw.

export const patch = <T extends KubeObject>(resource: Resource<T>, object: T, operations: Patch[]): Promise<T> =>
  k8sPatch({
    model: modelOf(resource),
    resource: object,
    data: [{ op: 'test', path: '/metadata/uid', value: object.metadata.uid }, ...operations],
  });

export const setSpec = <T extends KubeObject>(
  resource: Resource<T>,
  object: T,
  field: string,
  value: unknown,
): Promise<T> => patch(resource, object, [{ op: 'add', path: `/spec/${field}`, value }]);

/** Succeeds if the object is already gone, and is sent even while the page is closing. */
export async function remove(resource: Resource, object: KubeObject): Promise<void> {
  const json = { apiVersion: 'v1', kind: 'DeleteOptions', preconditions: { uid: object.metadata.uid } };
  try {
    await k8sDelete({ model: modelOf(resource), resource: object, json, requestInit: { keepalive: true } });
  } catch (error) {
    if ((error as { code?: number }).code !== 404) throw error;
  }
}

/** The server's reason, without the preamble that it puts before a webhook's words. */
export const messageOf = (error: unknown): string =>
  (error instanceof Error ? error.message : String(error)).replace(
    /^admission webhook "[^"]*" denied the request: /,
    '',
  );

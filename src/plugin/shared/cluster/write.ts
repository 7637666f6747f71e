import { k8sCreate, k8sDelete, k8sGet, k8sPatch, type Patch } from '@openshift-console/dynamic-plugin-sdk';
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

/** What the user's decision rests on besides the spec, such as a phase. Compared as JSON. */
export type Facts<T> = (object: T) => unknown;

/** Unlike `resourceVersion`, this stands still while a status ticks on. */
export const versionSeen = <T extends KubeObject>(object: T, facts?: Facts<T>): string =>
  JSON.stringify([object.metadata.uid, object.metadata.generation, facts?.(object)]);

/** The object is gone, or is no longer what the user saw, so nothing was written. */
export class Overtaken extends Error {}

const codeOf = (error: unknown): number | undefined => (error as { code?: number }).code;
const [NOT_FOUND, CONFLICT, UNPROCESSABLE] = [404, 409, 422];
const ATTEMPTS = 5;

const reread = <T extends KubeObject>(resource: Resource<T>, { metadata }: T): Promise<T> =>
  k8sGet<T>({ model: modelOf(resource), name: metadata.name, ns: metadata.namespace }).catch((error: unknown) => {
    throw codeOf(error) === NOT_FOUND ? new Overtaken() : error;
  });

/** Writes to one exact `resourceVersion`, and moves on to a newer one only if the user could not tell them apart. */
async function writeAsSeen<T extends KubeObject>(
  resource: Resource<T>,
  seen: T,
  facts: Facts<T> | undefined,
  write: (resourceVersion: string) => Promise<unknown>,
): Promise<void> {
  for (let attempt = 1, latest = seen; ; attempt++) {
    try {
      return void (await write(latest.metadata.resourceVersion));
    } catch (error) {
      // A patch that no longer fits the object fails before the versions are compared.
      if (![NOT_FOUND, CONFLICT, UNPROCESSABLE].includes(codeOf(error) ?? 0)) throw error;
      latest = await reread(resource, seen);
      if (versionSeen(latest, facts) !== versionSeen(seen, facts)) throw new Overtaken();
      if (codeOf(error) !== CONFLICT || attempt === ATTEMPTS) throw error;
    }
  }
}

export const patch = <T extends KubeObject>(
  resource: Resource<T>,
  seen: T,
  operations: Patch[],
  facts?: Facts<T>,
): Promise<void> =>
  writeAsSeen(resource, seen, facts, (value) =>
    k8sPatch({
      model: modelOf(resource),
      resource: seen,
      data: [{ op: 'replace', path: '/metadata/resourceVersion', value }, ...operations],
    }),
  );

export const setSpec = <T extends KubeObject>(
  resource: Resource<T>,
  seen: T,
  field: string,
  value: unknown,
  facts?: Facts<T>,
): Promise<void> => patch(resource, seen, [{ op: 'add', path: `/spec/${field}`, value }], facts);

const deleteIf = (resource: Resource, object: KubeObject, preconditions: Partial<Metadata>): Promise<unknown> =>
  k8sDelete({
    model: modelOf(resource),
    resource: object,
    json: { apiVersion: 'v1', kind: 'DeleteOptions', preconditions },
    requestInit: { keepalive: true },
  });

export const remove = <T extends KubeObject>(resource: Resource<T>, seen: T, facts?: Facts<T>): Promise<void> =>
  writeAsSeen(resource, seen, facts, (resourceVersion) => deleteIf(resource, seen, { resourceVersion }));

/** Deletes an object of our own in whatever state it is, even while the page is closing. */
export const discard = (resource: Resource, object: KubeObject): Promise<unknown> =>
  deleteIf(resource, object, { uid: object.metadata.uid });

/** The server's reason, without the preamble that it puts before a webhook's words. */
export const messageOf = (error: unknown): string =>
  (error instanceof Error ? error.message : String(error)).replace(
    /^admission webhook "[^"]*" denied the request: /,
    '',
  );

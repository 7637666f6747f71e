export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

export interface Metadata {
  name: string;
  namespace?: string;
  uid: string;
  resourceVersion: string;
  generation?: number;
  creationTimestamp: string;
  deletionTimestamp?: string;
  deletionGracePeriodSeconds?: number;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: { manager?: string; fieldsV1?: Record<string, object> }[];
}

/** An object as the API server returns it. */
export interface KubeObject {
  apiVersion?: string;
  kind?: string;
  metadata: Metadata;
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
  observedGeneration?: number;
}

export interface Ref {
  namespace?: string;
  name: string;
}

/** Where a kind is served. */
export interface Resource<T extends KubeObject = KubeObject> {
  apiVersion: string;
  kind: string;
  plural: string;
  /** Never set: it only ties the descriptor to its type. */
  readonly type?: T;
}

export function resource<T extends KubeObject>(
  apiVersion: string,
  kind: string,
  plural = `${kind.toLowerCase()}s`,
): Resource<T> {
  return { apiVersion, kind, plural };
}

/** The same kind in another version of its group. */
export const inVersion = <T extends KubeObject>(kind: Resource<T>, version: string): Resource<T> => ({
  ...kind,
  apiVersion: kind.apiVersion.replace(/[^/]+$/, version),
});

export const versionOf = ({ apiVersion }: Resource): string => apiVersion.replace(/.*\//, '');

export const keyOf = ({ namespace, name }: Ref): string => (namespace ? `${namespace}/${name}` : name);

/** For a status that points at a namespaced object. */
export const toRef = ({ metadata: { namespace = '', name } }: KubeObject): Required<Ref> => ({ namespace, name });

export function refOf(key: string): Ref {
  const [name = '', namespace] = key.split('/').reverse();
  return { namespace, name };
}

export const isDeleting = (object: KubeObject | undefined): boolean => object?.metadata.deletionTimestamp !== undefined;

export const controllerOf = (object: KubeObject): OwnerReference | undefined =>
  object.metadata.ownerReferences?.find((owner) => owner.controller);

export const ownerReferenceTo = ({ apiVersion, kind }: Resource, { metadata }: KubeObject): OwnerReference => ({
  apiVersion,
  kind,
  name: metadata.name,
  uid: metadata.uid,
});

type WithConditions<C> = { status?: { conditions?: C[] } } | undefined;

export const conditionOf = <C extends Condition>(object: WithConditions<C>, type: string): C | undefined =>
  object?.status?.conditions?.find((condition) => condition.type === type);

export const hasCondition = (object: WithConditions<Condition>, type: string): boolean =>
  conditionOf(object, type)?.status === 'True';

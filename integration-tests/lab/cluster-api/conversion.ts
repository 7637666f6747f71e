import type { KubeObject } from '../../../src/api/object';

export const CAPI_GROUP = 'cluster.x-k8s.io';
export const CAPI_VERSIONS = ['v1beta1', 'v1beta2'] as const;
export type CapiVersion = (typeof CAPI_VERSIONS)[number];

type Fields = Record<string, unknown>;

/** Where each field is in v1beta1 and in v1beta2. The lab writes no other field that differs. */
const MOVED_FIELDS: Record<CapiVersion, string>[] = [
  { v1beta1: 'status.conditions', v1beta2: 'status.deprecated.v1beta1.conditions' },
  { v1beta1: 'status.failureReason', v1beta2: 'status.deprecated.v1beta1.failureReason' },
  { v1beta1: 'status.failureMessage', v1beta2: 'status.deprecated.v1beta1.failureMessage' },
  { v1beta1: 'status.v1beta2.conditions', v1beta2: 'status.conditions' },
  { v1beta1: 'status.infrastructureReady', v1beta2: 'status.initialization.infrastructureProvisioned' },
  { v1beta1: 'status.bootstrapReady', v1beta2: 'status.initialization.bootstrapDataSecretCreated' },
];

/** Removes the field at the path, and each parent that this leaves empty. */
function take(fields: Fields, [key = '', ...rest]: string[]): unknown {
  const value = fields[key];
  if (rest.length > 0 && !value) return undefined;
  const taken = rest.length > 0 ? take(value as Fields, rest) : value;
  if (rest.length === 0 || Object.keys(value as Fields).length === 0) Reflect.deleteProperty(fields, key);
  return taken;
}

function put(fields: Fields, [key = '', ...rest]: string[], value: unknown): void {
  if (rest.length > 0) put((fields[key] ??= {}) as Fields, rest, value);
  else fields[key] = value;
}

/** v1beta2 names only the group of what it refers to, and Cluster API looks up the version. */
function convertReference(reference: Fields, to: CapiVersion, namespace: string | undefined): Fields {
  const { apiVersion, apiGroup, kind, name } = reference as Record<string, string | undefined>;
  if (to === 'v1beta2') return { apiGroup: apiVersion?.split('/')[0], kind, name };
  const version = apiGroup === `infrastructure.${CAPI_GROUP}` ? 'v1alpha1' : 'v1beta1';
  return { apiVersion: apiGroup && `${apiGroup}/${version}`, kind, name, namespace };
}

/** Converts an object, or a merge patch, from the other version. */
export function convert<T extends object>(original: T, to: CapiVersion): T {
  const from = to === 'v1beta1' ? 'v1beta2' : 'v1beta1';
  const object: Partial<KubeObject> & Fields & { spec?: Fields; status?: Fields } = structuredClone(original) as Fields;
  if (object.apiVersion === `${CAPI_GROUP}/${from}`) object.apiVersion = `${CAPI_GROUP}/${to}`;

  const values = MOVED_FIELDS.map((paths) => [paths[to], take(object, paths[from].split('.'))] as const);
  for (const [path, value] of values) if (value !== undefined) put(object, path.split('.'), value);

  const { spec = {}, status, metadata } = object;
  for (const key of ['infrastructureRef', 'controlPlaneRef']) {
    if (spec[key]) spec[key] = convertReference(spec[key] as Fields, to, metadata?.namespace);
  }
  if (status?.nodeRef) {
    const { name } = status.nodeRef as Fields;
    status.nodeRef = to === 'v1beta2' ? { name } : { apiVersion: 'v1', kind: 'Node', name };
  }
  return object as T;
}

import { inVersion, type KubeObject, resource, type Resource } from '../api/object';
import { Cache } from './cache';

interface Definition extends KubeObject {
  spec: { versions: { name: string; served: boolean; storage: boolean }[] };
}

const Definitions = resource<Definition>('apiextensions.k8s.io/v1', 'CustomResourceDefinition');

const trim = ({ metadata, spec }: Definition): Definition => ({
  metadata: { ...metadata, annotations: undefined, managedFields: undefined },
  spec: { versions: spec.versions.map(({ name, served, storage }) => ({ name, served, storage })) },
});

/**
 * Keeps a cache on the version in which its kind is stored, since any other needs a conversion webhook to be up.
 * If that is not served or not among `known`, another of those is used. Returns the cache that the caller must start.
 */
export function followStorageVersion<T extends KubeObject>(
  cache: Cache<T>,
  known: string[],
  onHealth?: () => void,
  /** Other kinds of the group, which are released with it. */
  companions: Pick<Cache<KubeObject>, 'resource' | 'switchTo'>[] = [],
): Cache<Definition> {
  const fieldSelector = `metadata.name=${definitionNameOf(cache.resource)}`;
  const definitions = new Cache(cache.client, Definitions, { fieldSelector, trim, onHealth });
  definitions.onChange(({ spec }) => {
    const usable = spec.versions.filter(({ name, served }) => served && known.includes(name));
    const version = usable.find(({ storage }) => storage) ?? usable[0];
    if (!version) return;
    cache.switchTo(inVersion(cache.resource, version.name));
    for (const other of companions) other.switchTo(inVersion(other.resource, version.name));
  });
  return definitions;
}

const definitionNameOf = ({ apiVersion, plural }: Resource): string => `${plural}.${apiVersion.split('/')[0]}`;

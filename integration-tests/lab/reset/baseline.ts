import { controllerOf, isDeleting, type KubeObject, keyOf, type Resource } from '../../../src/api/object';
import { pathOf } from '../../../src/kube/client';
import { ignoring } from '../../../src/kube/errors';
import type { Cluster } from '../cluster';
import { INERT_LABEL } from '../faults';
import { patchBetween } from '../merge-patch';

type Specified = KubeObject & { spec?: object };

const byKey = <T extends KubeObject>(objects: T[]): Map<string, T> =>
  new Map(objects.map((object) => [keyOf(object.metadata), object]));

/** The cache is cheap; only the server is sure. */
export type Source = 'cache' | 'server';

export interface Care<T> {
  /** Delete those that came later and have no controller; a function picks among them. */
  sweep?: true | ((object: T) => boolean);
  /** Treat these as if they had not been there at the start. */
  omit?: (original: T) => boolean;
  /** Create again those that are gone. */
  recreate?: true;
  /** Put back the labels, annotations and spec. A function gives the spec to put back. */
  restore?: true | ((current: T, original: T) => object | undefined);
}

/** The objects of one kind as they were when the lab became ready. */
export class Baseline<T extends Specified> {
  private originals: Map<string, T> | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly resource: Resource<T>,
    private readonly care: Care<T>,
  ) {}

  async record(): Promise<void> {
    this.cluster.cache(this.resource);
    await this.cluster.synced();
    this.originals = byKey(await this.list());
  }

  /** Works toward the baseline, and names what was not yet as it should be. */
  async enforce(source: Source): Promise<string[]> {
    const { cluster, resource, care } = this;
    if (!this.originals) return [];
    const originals = byKey([...this.originals.values()].filter((original) => !care.omit?.(original)));
    const objects = byKey(source === 'cache' ? cluster.cache(resource).list() : await this.list());
    const keys = [...new Set([...originals.keys(), ...objects.keys()])];
    const off = await Promise.all(keys.map((key) => this.correct(objects.get(key), originals.get(key))));
    return keys.filter((_key, index) => off[index]).map((key) => `${resource.kind} ${key} in ${cluster.name}`);
  }

  private list(): Promise<T[]> {
    return this.cluster.client.list(this.resource, { labelSelector: `!${INERT_LABEL}` });
  }

  private async correct(current: T | undefined, original: T | undefined): Promise<boolean> {
    const { client } = this.cluster;
    const { sweep, recreate, restore } = this.care;
    if (current && !original) {
      if (!sweep || controllerOf(current) || (sweep !== true && !sweep(current))) return false;
      const path = `${pathOf(this.resource, current.metadata)}?propagationPolicy=Background`;
      if (!isDeleting(current)) await client.request('DELETE', path).catch(ignoring(404));
      return true;
    }
    if (!original) return false;

    const { namespace, name, labels = {}, annotations = {} } = original.metadata;
    if (!current) {
      if (recreate)
        await client.create(this.resource, { metadata: { namespace, name, labels, annotations }, spec: original.spec });
      return recreate ?? false;
    }
    if (!restore || isDeleting(current)) return isDeleting(current) && restore !== undefined;

    // A successor keeps its own values, such as its Machine's name.
    const successor = current.metadata.uid !== original.metadata.uid;
    const own = (wanted: Record<string, string>, found: Record<string, string> = {}): object =>
      Object.fromEntries(
        Object.entries(wanted).map(([key, value]) => [
          key,
          successor || key.startsWith('deployment.') ? (found[key] ?? value) : value,
        ]),
      );
    const patch = patchBetween(
      {
        metadata: { labels: current.metadata.labels ?? {}, annotations: current.metadata.annotations ?? {} },
        spec: current.spec,
      },
      {
        metadata: {
          labels: own(labels, current.metadata.labels),
          annotations: own(annotations, current.metadata.annotations),
        },
        spec: restore === true ? original.spec : restore(current, original),
      },
    );
    if (patch) await this.cluster.cache(this.resource).patch(current, patch);
    return patch !== undefined;
  }
}

import { createHash } from 'node:crypto';
import { createServer } from 'node:https';
import { isDeepStrictEqual } from 'node:util';
import type { KubeObject, Resource } from '../../../src/api/object';
import { Client, type Manifest } from '../../../src/kube/client';
import { ignoring } from '../../../src/kube/errors';
import type { Cluster } from '../cluster';
import { base64 } from '../control-plane/kubeconfig';
import { listen, LOOPBACK } from '../control-plane/ports';
import { Definitions, minimalDefinition } from '../crds';
import { type Answer, refusal, serveJson } from '../http';
import { until } from '../wait';
import { CAPI_GROUP, CAPI_VERSIONS, type CapiVersion, convert } from './conversion';

export type CapiVersions = [stored: CapiVersion, ...others: CapiVersion[]];

/** How the management cluster serves Cluster API's kinds. */
export interface Serving {
  /** Those that are served. The first is stored. */
  versions: CapiVersions;
  conversion?: 'down';
  /** Machines answer 404 in every version, and stay in storage. */
  machines?: 'withdrawn';
}

interface DefinitionSpec {
  group: string;
  names: { kind: string; plural: string };
  versions: { name: string }[];
}

interface ConversionReview {
  request: { uid: string; desiredAPIVersion: string; objects: object[] };
}

export function parseVersions(text: string): CapiVersions {
  const names = text.split(',').map((name) => name.trim().toLowerCase());
  const known = new Set(names.filter((name) => CAPI_VERSIONS.some((version) => version === name)));
  if (known.size === names.length) return names as CapiVersions;
  throw new Error('Give v1beta1, v1beta2, or both with a comma between them and the stored one first.');
}

const specOf = (definition: Manifest): DefinitionSpec => definition.spec as DefinitionSpec;

export const isClusterApi = (definition: Manifest): boolean => specOf(definition).group === CAPI_GROUP;

const isServed = (kind: string, version: CapiVersion, { versions, machines }: Serving): boolean =>
  versions.includes(version) && !(kind === 'Machine' && machines === 'withdrawn');

/** Cluster API's CustomResourceDefinitions and their conversion webhook. */
export class ClusterApiServer {
  /** Unlike the cluster's own clients, it sends the version that it is given. */
  private readonly client: Client;
  private webhook: object | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly originals: Manifest[],
    public serving: Serving,
  ) {
    this.client = new Client(cluster.connection, cluster.client.options);
    // Simulators wait out a 404, which they would take for the deletion of every Machine.
    cluster.storedCapiVersion = () => until('Machines', () => !this.serving.machines && this.serving.versions[0]);
  }

  /** Starts the webhook, and returns the definitions to install. */
  async start(): Promise<Manifest[]> {
    const { authority } = this.cluster.plane;
    const server = createServer(
      { ...(await authority.issue('conversion')), keepAliveTimeout: 0 },
      serveJson(async (_path, body) => this.answer(body as ConversionReview)),
    );
    const clientConfig = {
      url: `https://${LOOPBACK}:${await listen(server)}/convert`,
      caBundle: base64(authority.cert),
    };
    this.webhook = { conversionReviewVersions: ['v1'], clientConfig };
    return this.originals.map((original) => ({ ...original, spec: this.specFor(specOf(original), this.serving) }));
  }

  /** Resolves when the API server answers as wanted, and every object is stored in the first version. */
  async serve(wanted: Serving): Promise<void> {
    if (isDeepStrictEqual(wanted, this.serving)) return;
    const [stored] = wanted.versions;
    this.serving = { ...this.serving, conversion: undefined };
    await this.define({ versions: [stored, ...CAPI_VERSIONS] });
    for (const { names } of this.originals.map(specOf)) {
      const kind: Resource = { ...names, apiVersion: `${CAPI_GROUP}/${stored}` };
      const objects = await until(`${names.plural} to be listed`, () =>
        this.client.list(kind).catch(ignoring(429, 500)),
      );
      // An empty patch stores the object again, in the version that is stored now.
      for (const { metadata } of objects) await this.client.patch(kind, metadata, {}).catch(ignoring(404));
    }
    this.serving = { ...wanted, conversion: undefined };
    await this.define(wanted);
    this.serving = wanted;
  }

  private answer({ request: { uid, desiredAPIVersion, objects } }: ConversionReview): Answer {
    if (this.serving.conversion === 'down') throw refusal(503, 'the conversion webhook is down');
    const to = desiredAPIVersion.split('/')[1] as CapiVersion;
    const convertedObjects = objects.map((object: Partial<KubeObject>) =>
      object.apiVersion === desiredAPIVersion ? object : convert(object, to),
    );
    const response = { uid, convertedObjects, result: { status: 'Success' } };
    return { body: { apiVersion: 'apiextensions.k8s.io/v1', kind: 'ConversionReview', response } };
  }

  /** A version that the original lacks gets a schema that accepts anything. */
  private specFor(original: DefinitionSpec, serving: Serving): object {
    const { kind } = original.names;
    const versions = CAPI_VERSIONS.map((name) => ({
      ...(original.versions.find((version) => version.name === name) ??
        specOf(minimalDefinition(`${CAPI_GROUP}/${name}`, kind, {})).versions[0]),
      served: isServed(kind, name, serving),
      storage: name === serving.versions[0],
    }));
    return { ...original, versions, conversion: { strategy: 'Webhook', webhook: this.webhook } };
  }

  private async define(serving: Serving): Promise<void> {
    for (const original of this.originals.map(specOf)) {
      const name = `${original.names.plural}.${CAPI_GROUP}`;
      await this.client.patch(Definitions, { name }, { spec: this.specFor(original, serving) });
    }
    for (const version of CAPI_VERSIONS) {
      await until(`the discovery of Cluster API ${version}`, () => this.isDiscovered(version, serving));
    }
  }

  /** Discovery names the stored version only by a hash. */
  private async isDiscovered(version: CapiVersion, serving: Serving): Promise<boolean> {
    const discovery = await this.client
      .request<{ resources: { name: string; storageVersionHash?: string }[] }>('GET', `/apis/${CAPI_GROUP}/${version}`)
      .catch(ignoring(404));
    return this.originals.map(specOf).every(({ names: { kind, plural } }) => {
      const hash = createHash('sha256').update(`${CAPI_GROUP}/${serving.versions[0]}/${kind}`).digest();
      const expected = isServed(kind, version, serving) ? hash.toString('base64', 0, 8) : undefined;
      return discovery?.resources.find(({ name }) => name === plural)?.storageVersionHash === expected;
    });
  }
}

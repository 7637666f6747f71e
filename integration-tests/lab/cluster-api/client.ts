import type { KubeObject, Resource } from '../../../src/api/object';
import { Client, type ClientOptions, type Selection, type WatchEvent } from '../../../src/kube/client';
import type { Connection } from '../../../src/kube/connection';
import { CAPI_GROUP, type CapiVersion, convert } from './conversion';

const OLD = `${CAPI_GROUP}/v1beta1`;
const NEW = `${CAPI_GROUP}/v1beta2`;

/**
 * Lets simulators and scenarios speak v1beta1 of Cluster API whatever is served. It sends the stored version, so it
 * never depends on the conversion webhook.
 */
export class ConvertingClient extends Client {
  constructor(
    connection: Connection,
    options: ClientOptions,
    private readonly storedVersion: () => CapiVersion | Promise<CapiVersion>,
  ) {
    super(connection, options);
  }

  override async request<T = unknown>(...[method, path, body]: Parameters<Client['request']>): Promise<T> {
    if (!path.startsWith(`/apis/${OLD}/`) || (await this.storedVersion()) === 'v1beta1') {
      return super.request(method, path, body);
    }
    const converted = body && !Array.isArray(body) ? convert(body, 'v1beta2') : body;
    const answer = await super.request<{ items?: object[] }>(method, path.replace(OLD, NEW), converted);
    const items = answer.items?.map((item) => convert(item, 'v1beta1'));
    return (items ? { ...answer, items } : convert(answer, 'v1beta1')) as T;
  }

  override async watch<T extends KubeObject>(
    resource: Resource<T>,
    selection: Selection,
    resourceVersion: string,
  ): Promise<AsyncIterable<WatchEvent<T>>> {
    if (resource.apiVersion !== OLD || (await this.storedVersion()) === 'v1beta1') {
      return super.watch(resource, selection, resourceVersion);
    }
    return inOldVersion(await super.watch({ ...resource, apiVersion: NEW }, selection, resourceVersion));
  }
}

async function* inOldVersion<T extends object>(events: AsyncIterable<WatchEvent<T>>): AsyncGenerator<WatchEvent<T>> {
  for await (const { type, object } of events) yield { type, object: convert(object, 'v1beta1') };
}

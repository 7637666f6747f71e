import type { K8sModel } from '@openshift-console/dynamic-plugin-sdk';
import { API_PATH } from '../paths';
import { coFetchJSON } from './fetch';

interface Discovery {
  items: {
    metadata: { name?: string };
    versions: { version: string; resources?: { resource: string; scope: string; responseKind?: { kind: string } }[] }[];
  }[];
}

const headers = { accept: 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList' };

export async function discoverModels(): Promise<K8sModel[]> {
  const roots = await Promise.all(
    ['api', 'apis'].map((root) => coFetchJSON(`${API_PATH}/${root}`, 'GET', { headers })),
  );
  return (roots as Discovery[])
    .flatMap(({ items }) => items)
    .flatMap(({ metadata, versions }) =>
      versions.flatMap(({ version, resources = [] }) =>
        resources.map(({ resource, scope, responseKind: { kind } = { kind: '' } }) => ({
          apiGroup: metadata.name,
          apiVersion: version,
          kind,
          plural: resource,
          namespaced: scope === 'Namespaced',
          abbr: kind,
          label: kind,
          labelPlural: resource,
        })),
      ),
    );
}

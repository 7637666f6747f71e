import { CONSOLE_PLUGIN } from '../../api/ours/installation';
import { Consoles } from '../../api/upstream/openshift';
import { Client } from '../../kube/client';
import { ownConnection } from '../../kube/credentials';

const PLUGIN = CONSOLE_PLUGIN.name;

/** Leaves the other plugins as they are. Without a console operator there is nothing to do. */
export async function setPluginActive(client: Client, active: boolean): Promise<void> {
  const operator = await client.find(Consoles, { name: 'cluster' });
  const plugins = operator?.spec?.plugins ?? [];
  if (!operator || plugins.includes(PLUGIN) === active) return;
  await client.patch(Consoles, operator.metadata, {
    metadata: { resourceVersion: operator.metadata.resourceVersion },
    spec: { plugins: active ? [...plugins, PLUGIN] : plugins.filter((name) => name !== PLUGIN) },
  });
}

export async function activatePlugin({ kubeconfig }: { kubeconfig?: string }): Promise<void> {
  await setPluginActive(new Client(await ownConnection(kubeconfig)), true);
}

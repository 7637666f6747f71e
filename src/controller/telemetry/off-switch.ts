import { type KubeObject, resource } from '../../api/object';
import { Cache } from '../../kube/cache';
import type { Context } from '../context';

type Configuration = KubeObject & { webhooks?: { clientConfig: { service?: { namespace: string } } }[] };

export const Webhooks = resource<Configuration>('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration');
export const GATES = { name: 'guest-drain-gates' };

/** Tells whether someone has deleted the gates. Apart from the fleet's caches, so that no work waits for it. */
export function watchOffSwitch({ client, signal }: Context): () => boolean {
  const gates = new Cache(client, Webhooks, { fieldSelector: `metadata.name=${GATES.name}` });
  void gates.start(signal);
  return () => gates.synced && !gates.get(GATES);
}

import { type KubeObject, resource } from '../../api/object';
import { Cache } from '../../kube/cache';
import type { Context } from '../runtime/context';

type Configuration = KubeObject & { webhooks?: { clientConfig: { service?: { namespace: string } } }[] };

export const Webhooks = resource<Configuration>('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration');
export const GATES = { name: 'guest-drain-gates' };

export interface OffSwitch {
  /** Someone has deleted the gates. */
  isThrown(): boolean;
  onChange(listener: () => void, until: AbortSignal): void;
}

/** Apart from the management cluster's caches, so that no work waits for it. */
export function watchOffSwitch({ client, signal }: Context): OffSwitch {
  const gates = new Cache(client, Webhooks, { fieldSelector: `metadata.name=${GATES.name}` });
  const listed = gates.start(signal);
  return {
    isThrown: () => gates.synced && !gates.get(GATES),
    onChange(listener, until) {
      until.addEventListener('abort', gates.onChange(listener));
      void listed.then(listener);
    },
  };
}

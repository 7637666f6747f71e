import { GATES } from '../../api/ours/installation';
import { Webhooks } from '../../api/upstream/kubernetes';
import { Cache } from '../../kube/cache';
import type { Context } from '../runtime/context';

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

import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Pod, Pods } from '../../src/api/upstream/kubernetes';
import { keyOf } from '../../src/api/object';
import { Cordons } from './cordons';
import type { Guest } from './guests';
import { isWorkload } from './kubelet/pod-state';
import { LEDGER_FILE } from './site';
import type { World } from './world';

export interface LedgerEntry {
  time: string;
  namespace: string;
  vm: string;
  event: 'stopped' | 'migrated';
  /** The guest's pods that were still on it, as namespace/name, apart from those that returned. */
  disrupted: string[];
  /** Those with a controller that tolerate the guest's cordon and were created after it. */
  returned: string[];
}

async function workloadsOn({ tenant, name }: Guest): Promise<Pod[]> {
  // From the server: a cache could still show a pod that has left, or miss one that has come.
  const pods = await tenant.cluster.client
    .list(Pods, { fieldSelector: `spec.nodeName=${name}` })
    .catch(() => tenant.kubelets.podsOn(name));
  return pods.filter(isWorkload);
}

const namesOf = (pods: Pod[]): string[] => pods.map(({ metadata }) => keyOf(metadata));

/** Records what each stop and migration did to the guest. It knows nothing of the product. */
export function startWitness({ management, hypervisor, guests, tenants }: World): void {
  const cordons = new Map(tenants.map((tenant) => [tenant, new Cordons(tenant.cluster)]));
  hypervisor.observe(async ({ vm }, event) => {
    if (event === 'started') return;
    const time = new Date().toISOString();
    const guest = guests.inside(vm);
    const pods = guest ? await workloadsOn(guest) : [];
    const returned = (guest && (await cordons.get(guest.tenant)?.returnedAmong(pods, guest.name))) ?? [];
    const disrupted = pods.filter((pod) => !returned.includes(pod));
    const entry: LedgerEntry = {
      time,
      namespace: vm.namespace ?? '',
      vm: vm.name,
      event,
      disrupted: namesOf(disrupted),
      returned: namesOf(returned),
    };
    appendFileSync(join(management.site.dir, LEDGER_FILE), `${JSON.stringify(entry)}\n`);
  });
}

import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { Pods } from '../../src/api/kubernetes';
import { keyOf } from '../../src/api/object';
import type { Guest } from './guests';
import { isWorkload } from './kubelet/pod-state';
import { LEDGER_FILE } from './site';
import type { World } from './world';

export interface LedgerEntry {
  time: string;
  namespace: string;
  vm: string;
  event: 'stopped' | 'migrated';
  /** The guest's pods that were still on it, as namespace/name. */
  disrupted: string[];
}

async function workloadsOn({ tenant, name }: Guest): Promise<string[]> {
  // From the server: a cache could still show a pod that has left, or miss one that has come.
  const pods = await tenant.cluster.client
    .list(Pods, { fieldSelector: `spec.nodeName=${name}` })
    .catch(() => tenant.kubelets.podsOn(name));
  return pods.filter(isWorkload).map(({ metadata }) => keyOf(metadata));
}

/** Records what each stop and migration did to the guest. It knows nothing of the product. */
export function startWitness({ management, hypervisor, guests }: World): void {
  hypervisor.observe(async ({ vm }, event) => {
    if (event === 'started') return;
    const time = new Date().toISOString();
    const guest = guests.inside(vm);
    const disrupted = guest ? await workloadsOn(guest) : [];
    const entry: LedgerEntry = { time, namespace: vm.namespace ?? '', vm: vm.name, event, disrupted };
    appendFileSync(join(management.site.dir, LEDGER_FILE), `${JSON.stringify(entry)}\n`);
  });
}

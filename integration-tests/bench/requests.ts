import { type Pod, Pods } from '../../src/api/upstream/kubernetes';
import { GuestMaintenances, HostMaintenances } from '../../src/api/ours/maintenance';
import { hasCondition } from '../../src/api/object';
import { type Bench, seconds, soon } from './bench';

/** Seconds from creating the request to its condition Drained. */
export async function drainGuest(bench: Bench, tenant: string, name: string): Promise<number> {
  const metadata = { namespace: `clusters-${tenant}`, name };
  const requests = await bench.watch('management', GuestMaintenances, { namespace: metadata.namespace });
  return seconds(async () => {
    await bench.management.create(GuestMaintenances, {
      metadata,
      spec: { virtualMachineName: name, action: 'DrainOnly' },
    });
    await soon(`${name} to be drained`, () => hasCondition(requests.get(metadata), 'Drained'));
  });
}

/** Seconds from creating the request until the host is empty and its guests are back. */
export async function maintainHost(bench: Bench, name: string): Promise<number> {
  const requests = await bench.watch('management', HostMaintenances);
  return seconds(async () => {
    await bench.management.create(HostMaintenances, { metadata: { name }, spec: { nodeName: name } });
    await soon(`${name} to be maintained`, () => requests.get({ name })?.status?.phase === 'Succeeded');
  });
}

export async function launcherOf(bench: Bench, vm: string): Promise<Pod> {
  const selection = { labelSelector: `vm.kubevirt.io/name=${vm}`, fieldSelector: 'status.phase=Running' };
  const [pod] = await bench.management.list(Pods, selection);
  if (!pod) throw new Error(`${vm} has no launcher.`);
  return pod;
}

export const DRAIN_FLAGS = ['--ignore-daemonsets', '--delete-emptydir-data'];

import { GuestMaintenances, HostMaintenances } from '../../src/api/maintenance';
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

export const DRAIN_FLAGS = ['--ignore-daemonsets', '--delete-emptydir-data'];

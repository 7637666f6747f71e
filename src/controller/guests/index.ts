import type { KubeObject } from '../../api/object';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import { unannouncedOperation } from '../../core/gates/operations';
import { isAttachmentPod, isLauncher } from '../../core/objects/vms';
import { type Context, snapshotOf } from '../runtime/context';
import { Driver } from '../runtime/driver';
import { startLoop } from '../runtime/loop';
import { createOperation } from './create';
import { followAttachmentPods } from './hotplug';
import { guestKind } from './kind';
import { followNotices } from './notices';
import { followSpares } from './spares';
import { followStoppedVMs } from './stopped';

export function runGuests(context: Context): void {
  followMaintenances(context);
  followEvacuations(context);
  followAttachmentPods(context);
  followStoppedVMs(context);
  followSpares(context);
  followNotices(context);
}

const lacksRoom = ({ status }: GuestMaintenance): boolean =>
  status?.blockers?.some(({ reason }) => ['NoRoom', 'TargetHostUnavailable', 'SpareUnavailable'].includes(reason)) ??
  false;

export function followMaintenances(context: Context): void {
  const { management } = context;
  const driver = new Driver(guestKind(context), context);
  const wakeNeighbours = ({ metadata: { namespace } }: KubeObject): void =>
    driver.wake(
      (one) => one.metadata.namespace === namespace || one.status?.machine?.namespace === namespace || lacksRoom(one),
    );

  management.guestMaintenances.onChange(() => driver.wake(lacksRoom));
  for (const cache of [
    management.vms,
    management.vmis,
    management.migrations,
    management.machines,
    management.drainRules,
  ])
    cache.onChange(wakeNeighbours);
  management.pods.onChange((pod) =>
    isLauncher(pod) || isAttachmentPod(pod) ? wakeNeighbours(pod) : driver.wake(lacksRoom),
  );
  for (const cache of [management.nodes, management.namespaces, management.networks, management.hostMaintenances])
    cache.onChange(() => driver.wake());
  for (const cache of [management.tenants, management.nodePools, management.policies, management.hybridPools]) {
    cache.onChange(({ metadata }: KubeObject) =>
      driver.wake(({ status }) => status?.tenant?.namespace === metadata.namespace),
    );
  }
}

/** Starts an operation for each VM that a taint or KubeVirt's mark asks to leave. */
function followEvacuations(context: Context): void {
  const { management, client } = context;
  const keys = (): string[] => management.nodes.list().map(({ metadata }) => metadata.name);
  const loop = startLoop(context, { name: 'evacuations', keys }, async ({ key: host }) => {
    const snapshot = snapshotOf(context);
    const operations = management.vmisOn(host).flatMap((vmi) => unannouncedOperation(vmi, snapshot) ?? []);
    await Promise.all(operations.map((operation) => createOperation(client, operation)));
    return undefined;
  });

  const wake = (host: string | undefined): void => void (host && loop.add(host));
  const wakeAll = (): void => keys().forEach(wake);
  management.nodes.onChange(({ metadata }) => wake(metadata.name));
  management.vmis.onChange(({ status }) => wake(status?.nodeName));
  management.guestMaintenances.onChange(({ status }) => wake(status?.fromHost));
  management.machines.onChange(({ status }, previous) => status?.nodeRef && !previous?.status?.nodeRef && wakeAll());
  management.policies.onChange(wakeAll);
}

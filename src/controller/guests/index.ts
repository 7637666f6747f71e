import type { GuestMaintenance } from '../../api/ours/maintenance';
import { keyOf, type KubeObject } from '../../api/object';
import { unannouncedOperation } from '../../core/gates/operations';
import { isAttachmentPod, isLauncher } from '../../core/objects/vms';
import { type Context, snapshotOf } from '../runtime/context';
import { startLoop } from '../runtime/loop';
import { createOperation } from './create';
import { GuestReconciler, tenantKeyOf } from './reconciler';
import { followStoppedVMs } from './stopped';

export function runGuests(context: Context): void {
  followMaintenances(context);
  followEvacuations(context);
  followStoppedVMs(context);
}

const lacksRoom = ({ status }: GuestMaintenance): boolean =>
  status?.blockers?.some(({ reason }) => reason === 'NoRoom') ?? false;

export function followMaintenances(context: Context): void {
  const { management } = context;
  const reconciler = new GuestReconciler(context);
  const loop = startLoop(context, 'guests', (pass) => reconciler.reconcile(pass));

  const wake = (concerns: (maintenance: GuestMaintenance) => boolean = () => true): void => {
    for (const maintenance of management.unfinishedMaintenances().filter(concerns))
      loop.add(tenantKeyOf(maintenance, management));
  };
  const wakeNeighbours = ({ metadata: { namespace } }: KubeObject): void =>
    wake(
      (one) => one.metadata.namespace === namespace || one.status?.machine?.namespace === namespace || lacksRoom(one),
    );

  management.guestMaintenances.onChange((maintenance, previous) => {
    // The key that it had before must let go of its tenant's connection.
    for (const version of [maintenance, previous ?? maintenance]) loop.add(tenantKeyOf(version, management));
    wake(lacksRoom);
  });
  for (const cache of [management.vms, management.vmis, management.migrations, management.machines])
    cache.onChange(wakeNeighbours);
  management.pods.onChange((pod) => (isLauncher(pod) || isAttachmentPod(pod) ? wakeNeighbours(pod) : wake(lacksRoom)));
  for (const cache of [management.nodes, management.namespaces, management.networks, management.hostMaintenances])
    cache.onChange(() => wake());
  for (const cache of [management.tenants, management.nodePools, management.policies, management.hybridPools]) {
    cache.onChange(({ metadata }: KubeObject) =>
      wake(({ status }) => status?.tenant?.namespace === metadata.namespace),
    );
  }
  wake();
}

/** Starts an operation for each VM that a taint or KubeVirt's mark asks to leave. */
function followEvacuations(context: Context): void {
  const { management, client } = context;
  const loop = startLoop(context, 'evacuations', async ({ key: host }) => {
    const snapshot = snapshotOf(context);
    const operations = management.vmisOn(host).flatMap((vmi) => unannouncedOperation(vmi, snapshot) ?? []);
    await Promise.all(operations.map((operation) => createOperation(client, operation)));
    return undefined;
  });

  const wake = (host: string | undefined): void => void (host && loop.add(host));
  const wakeAll = (): void => management.nodes.list().forEach(({ metadata }) => wake(keyOf(metadata)));
  management.nodes.onChange(({ metadata }) => wake(metadata.name));
  management.vmis.onChange(({ status }) => wake(status?.nodeName));
  management.guestMaintenances.onChange(({ status }) => wake(status?.fromHost));
  management.machines.onChange(({ status }, previous) => status?.nodeRef && !previous?.status?.nodeRef && wakeAll());
  management.policies.onChange(wakeAll);
  wakeAll();
}

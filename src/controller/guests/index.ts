import type { GuestMaintenance } from '../../api/maintenance';
import { keyOf, type KubeObject } from '../../api/object';
import { unannouncedOperation } from '../../core/operations';
import { isAttachmentPod, isLauncher } from '../../core/vms';
import { type Context, worldOf } from '../context';
import { startLoop } from '../loop';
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
  const { fleet } = context;
  const reconciler = new GuestReconciler(context);
  const loop = startLoop(context, 'guests', (pass) => reconciler.reconcile(pass));

  const wake = (concerns: (maintenance: GuestMaintenance) => boolean = () => true): void => {
    for (const maintenance of fleet.unfinishedMaintenances().filter(concerns))
      loop.add(tenantKeyOf(maintenance, fleet));
  };
  const wakeNeighbours = ({ metadata: { namespace } }: KubeObject): void =>
    wake(
      (one) => one.metadata.namespace === namespace || one.status?.machine?.namespace === namespace || lacksRoom(one),
    );

  fleet.guestMaintenances.onChange((maintenance, previous) => {
    // The key that it had before must let go of its tenant's connection.
    for (const version of [maintenance, previous ?? maintenance]) loop.add(tenantKeyOf(version, fleet));
    wake(lacksRoom);
  });
  for (const cache of [fleet.vms, fleet.vmis, fleet.migrations, fleet.machines]) cache.onChange(wakeNeighbours);
  fleet.pods.onChange((pod) => (isLauncher(pod) || isAttachmentPod(pod) ? wakeNeighbours(pod) : wake(lacksRoom)));
  for (const cache of [fleet.nodes, fleet.namespaces, fleet.networks, fleet.hostMaintenances])
    cache.onChange(() => wake());
  for (const cache of [fleet.tenants, fleet.nodePools, fleet.policies, fleet.hybridPools]) {
    cache.onChange(({ metadata }: KubeObject) =>
      wake(({ status }) => status?.tenant?.namespace === metadata.namespace),
    );
  }
  wake();
}

/** Starts an operation for each VM that a taint or KubeVirt's mark asks to leave. */
function followEvacuations(context: Context): void {
  const { fleet, client } = context;
  const loop = startLoop(context, 'evacuations', async ({ key: host }) => {
    const world = worldOf(context);
    const operations = fleet.vmisOn(host).flatMap((vmi) => unannouncedOperation(vmi, world) ?? []);
    await Promise.all(operations.map((operation) => createOperation(client, operation)));
    return undefined;
  });

  const wake = (host: string | undefined): void => void (host && loop.add(host));
  const wakeAll = (): void => fleet.nodes.list().forEach(({ metadata }) => wake(keyOf(metadata)));
  fleet.nodes.onChange(({ metadata }) => wake(metadata.name));
  fleet.vmis.onChange(({ status }) => wake(status?.nodeName));
  fleet.guestMaintenances.onChange(({ status }) => wake(status?.fromHost));
  fleet.machines.onChange(({ status }, previous) => status?.nodeRef && !previous?.status?.nodeRef && wakeAll());
  fleet.policies.onChange(wakeAll);
  wakeAll();
}

import type { Node, Pod } from '../../api/upstream/kubernetes';
import { MIGRATION_JOB_LABEL, type VirtualMachineInstance } from '../../api/upstream/kubevirt';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import { isDeleting } from '../../api/object';
import type { ManagementCluster, Snapshot } from '../objects/cluster';
import { hasDrainTaint, isOpen } from '../objects/nodes';
import { isPinned } from './refusals';
import { isFinished } from '../objects/pods';
import { isUnderMaintenance, slotHoldersFirst, vmOf } from '../requests/records';
import { isLauncher, isRunning, launcherOf, migrationUnderWay } from '../objects/vms';

// Where a VM could go next. A launcher is the pod that a VM runs in.

export type Way = 'Restart' | 'LiveMigrate';

/** A running VM keeps the CPU that it first started on, which binds its migrations but not its next start. */
const CPU_LABEL = /^cpu-(model-migration|feature|vendor)\.node\.kubevirt\.io\//;
const KUBEVIRT_LABEL = /kubevirt\.io\/|^kubernetes\.io\/arch$|^cpumanager$/;
/** False while a host's virt-handler is restarting or the host is cordoned. */
const SCHEDULABLE_LABEL = 'kubevirt.io/schedulable';

const withoutSelectors = (pod: Pod, drops: (key: string) => boolean): Pod => ({
  ...pod,
  spec: {
    ...pod.spec,
    nodeSelector: Object.fromEntries(Object.entries(pod.spec.nodeSelector ?? {}).filter(([key]) => !drops(key))),
  },
});

/** The launcher that the VM would get. One that a migration made carries selectors that were for that migration alone. */
export function nextLauncher(vmi: VirtualMachineInstance, way: Way, management: ManagementCluster): Pod | undefined {
  const launcher = launcherOf(vmi, management);
  const migrationUID = launcher?.metadata.labels?.[MIGRATION_JOB_LABEL];
  if (!launcher || !migrationUID) return launcher;

  const migration = management.migrationsOf(vmi.metadata).find(({ metadata }) => metadata.uid === migrationUID);
  const wasAdded = (key: string): boolean =>
    migration ? key in (migration.spec.addedNodeSelector ?? {}) : !KUBEVIRT_LABEL.test(key);
  const isOwn = (key: string): boolean => key in (vmi.spec.nodeSelector ?? {});
  return withoutSelectors(
    launcher,
    (key) => !isOwn(key) && (wasAdded(key) || (way === 'Restart' && CPU_LABEL.test(key))),
  );
}

/** No other host could ever take the VM in this way. */
export function isPinnedToHost(
  vmi: VirtualMachineInstance,
  management: ManagementCluster,
  way: Way = 'Restart',
): boolean {
  const launcher = nextLauncher(vmi, way, management);
  return (
    launcher !== undefined &&
    isPinned(
      withoutSelectors(launcher, (key) => key === SCHEDULABLE_LABEL),
      management,
    )
  );
}

export const openHosts = ({ management, settings }: Snapshot): Node[] =>
  management.nodes
    .list()
    .filter(
      (host) =>
        isOpen(host) &&
        !hasDrainTaint(host, settings.drainTaints) &&
        !isUnderMaintenance(host.metadata.name, management),
    );

/** The launchers that are waiting for a host, then those that these maintenances will need one for, in their order. */
export function claimsOnRoom(maintenances: GuestMaintenance[], management: ManagementCluster): Pod[] {
  const moving = maintenances.toSorted(slotHoldersFirst).flatMap((maintenance) => {
    const { treatment, phase, outcome } = maintenance.status ?? {};
    const { action = 'Restart' } = treatment ?? {};
    const vmi = management.vmis.get(vmOf(maintenance));
    if (action !== 'Restart' && action !== 'LiveMigrate') return [];
    // A migration's target pod has taken its room already.
    if (!vmi || phase === 'Recovering' || outcome || migrationUnderWay(vmi.metadata, management)) return [];
    return ((isRunning(vmi) || isDeleting(vmi)) && nextLauncher(vmi, action, management)) || [];
  });
  return [...management.podsOn('').filter((pod) => isLauncher(pod) && !isFinished(pod)), ...moving];
}

/** Each VM once, where it first appears. */
export const withoutRepeats = (launchers: Pod[]): Pod[] => [
  ...new Map(launchers.map((pod) => [pod.metadata.uid, pod])).values(),
];

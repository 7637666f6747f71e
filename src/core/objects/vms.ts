import type { Pod } from '../../api/upstream/kubernetes';
import type { Migration, RunStrategy, VirtualMachine, VirtualMachineInstance } from '../../api/upstream/kubevirt';
import { controllerOf, isDeleting, type Ref } from '../../api/object';
import type { ManagementCluster } from './cluster';
import { isFinished } from './pods';

export const isRunning = (vmi: VirtualMachineInstance | undefined): boolean =>
  vmi?.status?.phase === 'Running' && !isDeleting(vmi);

export const hasEnded = ({ status }: VirtualMachineInstance | Migration): boolean =>
  status?.phase === 'Succeeded' || status?.phase === 'Failed';

export const isStarting = (vmi: VirtualMachineInstance): boolean =>
  ['Pending', 'Scheduling', 'Scheduled'].includes(vmi.status?.phase || 'Pending') && !isDeleting(vmi);

/** It has its target pod, so no gate can hold it any more. With hotplugged volumes it says Pending long after that. */
export const isUnderWay = (migration: Migration, management: ManagementCluster): boolean =>
  !hasEnded(migration) &&
  ((migration.status?.phase ?? 'Pending') !== 'Pending' ||
    management.podsOfMigration(migration.metadata.uid).length > 0);

export const migrationUnderWay = (vmi: Ref, management: ManagementCluster): Migration | undefined =>
  management.migrationsOf(vmi).find((migration) => isUnderWay(migration, management));

/** `virtctl stop --force` shortens the instance's grace period. A template that is short already forces nothing. */
export function hasGraceCutShort(vmi: VirtualMachineInstance | undefined, vm: VirtualMachine | undefined): boolean {
  const template = vm?.spec.template?.spec?.terminationGracePeriodSeconds ?? Infinity;
  const grace = vmi?.spec.terminationGracePeriodSeconds ?? Infinity;
  return vm !== undefined && grace <= 1 && grace < template;
}

export const runStrategyOf = ({ spec }: VirtualMachine): RunStrategy =>
  spec.runStrategy ?? (spec.running ? 'Always' : 'Halted');

export const hasQueued = (vm: VirtualMachine, action: 'Start' | 'Stop'): boolean =>
  vm.status?.stateChangeRequests?.some((request) => request.action === action) ?? false;

/** What someone has asked KubeVirt to do with a VM. */
export type Intent = 'Delete' | 'Stop' | 'Restart';

/** `replacedStrategy` is the one that we switched to Manual, and that still speaks for the user. */
export function isHalted(vm: VirtualMachine | undefined, replacedStrategy?: string): boolean {
  const strategy = vm && runStrategyOf(vm);
  return strategy === 'Halted' || (strategy === 'Manual' && replacedStrategy === 'Halted');
}

export function intentOf(vm: VirtualMachine | undefined, replacedStrategy?: string): Intent | undefined {
  if (!vm || isDeleting(vm)) return 'Delete';
  if (isHalted(vm, replacedStrategy)) return 'Stop';
  if (!hasQueued(vm, 'Stop')) return undefined;
  return hasQueued(vm, 'Start') ? 'Restart' : 'Stop';
}

/** The instance behind a launcher pod, or behind a pod that carries its hotplugged volumes. */
export function instanceOf(pod: Pod, management: ManagementCluster): VirtualMachineInstance | undefined {
  const owner = controllerOf(pod);
  const ref = { namespace: pod.metadata.namespace, name: owner?.name ?? '' };
  if (owner?.kind === 'Pod') {
    const launcher = management.pods.get(ref);
    return launcher && isLauncher(launcher) ? instanceOf(launcher, management) : undefined;
  }
  const vmi = management.vmis.get(ref);
  return vmi?.metadata.uid === owner?.uid ? vmi : undefined;
}

export const isLauncher = (pod: Pod): boolean => controllerOf(pod)?.kind === 'VirtualMachineInstance';

/** It carries a VM's hotplugged volumes, and belongs to its launcher. */
export const isAttachmentPod = (pod: Pod): boolean => controllerOf(pod)?.kind === 'Pod';

export const launcherOf = (
  { metadata, status }: VirtualMachineInstance,
  management: ManagementCluster,
): Pod | undefined =>
  management.podsOn(status?.nodeName ?? '').find((pod) => controllerOf(pod)?.uid === metadata.uid && !isFinished(pod));

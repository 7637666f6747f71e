import { isDeleting } from '../../api/object';
import type { TreatmentAction } from '../../api/ours/reasons';
import type { HostedCluster } from '../../api/upstream/hypershift';
import type { Pod } from '../../api/upstream/kubernetes';
import type { VirtualMachineInstance } from '../../api/upstream/kubevirt';
import { foreseeTreatment } from '../guests/treatment';
import { fateOf } from '../hosts/occupants';
import type { Snapshot } from '../objects/cluster';
import { isUnmanaged, workloadsOn } from '../objects/pods';
import { instanceOf, isRunning, launcherOf } from '../objects/vms';
import { nextLauncher } from '../placement/launchers';
import { findGuest, type Guest } from '../tenants/guest';

/** Something that has to leave a host at its turn. */
export interface Mover {
  /** The pod that it has now. */
  pod: Pod;
  /** The pod that it would get elsewhere. */
  next: Pod;
  host: string;
  vm?: { vmi: VirtualMachineInstance; action: TreatmentAction; guest?: Guest };
}

export const tenantOf = ({ vm }: Mover): HostedCluster | undefined => vm?.guest?.tenant;

export const runningVMs = (snapshot: Snapshot): Mover[] =>
  snapshot.management.vmis.list().flatMap((vmi) => {
    const { management } = snapshot;
    const pod = isRunning(vmi) ? launcherOf(vmi, management) : undefined;
    const guest = findGuest(vmi.metadata, management);
    if (!pod || isDeleting(pod)) return [];
    const action = guest ? foreseeTreatment(vmi.metadata, undefined, snapshot).action : OF_OTHER_VMS[fateOf(vmi)];
    const next = nextLauncher(vmi, action === 'LiveMigrate' ? action : 'Restart', management) ?? pod;
    return { pod, next, host: pod.spec.nodeName ?? '', vm: { vmi, action, guest } };
  });

const OF_OTHER_VMS = { Migrates: 'LiveMigrate', ShutsDown: 'Restart', Stays: 'Wait' } as const;

/** The host's pods that are no VM's, and that something would start again elsewhere. */
export const podsLeaving = (host: string, { management }: Snapshot): Mover[] =>
  workloadsOn(host, management)
    .filter((pod) => !isDeleting(pod) && !isUnmanaged(pod, management) && !instanceOf(pod, management))
    .map((pod) => ({ pod, next: pod, host }));

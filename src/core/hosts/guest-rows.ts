import type { VirtualMachineInstance } from '../../api/upstream/kubevirt';
import { CAUSE_ANNOTATION } from '../../api/ours/labels';
import type {
  StoredBlocker,
  GuestMaintenance,
  GuestStatus,
  HostGuest,
  HostMaintenance,
} from '../../api/ours/maintenance';
import { conditionOf, keyOf, type Ref } from '../../api/object';
import type { WithTenant, Snapshot } from '../objects/cluster';
import { inTenantsName } from '../requests/findings';
import { findGuest } from '../tenants/guest';
import { planGuest } from '../guests/plan';
import { nextLauncher } from '../placement/launchers';
import { operationMoving } from '../gates/operations';
import type { Cause } from '../requests/records';

/** Shared among a preview's guests, so that a full host's plan stays far below etcd's limit. */
const MAX_PREVIEW_FINDINGS = 400;

const vmOfRow = ({ namespace, virtualMachine }: HostGuest): Ref => ({ namespace, name: virtualMachine });

const byName = (a: Ref, b: Ref): number => keyOf(a).localeCompare(keyOf(b));

function toRow(
  { namespace = '', name }: Ref,
  { phase = 'Queued', tenant, treatment, pods }: GuestStatus = {},
): HostGuest {
  return { namespace, virtualMachine: name, phase, tenant, treatment, pods };
}

export interface TrackedGuest {
  row: HostGuest;
  maintenance?: GuestMaintenance;
}

/** The guests on the host now, and those that have left it during this maintenance. */
export function trackGuests(
  request: HostMaintenance,
  present: VirtualMachineInstance[],
  { management }: Snapshot,
): TrackedGuest[] {
  const tracked = new Map<string, TrackedGuest>();
  const track = (vm: Ref, maintenance: GuestMaintenance | undefined, otherwise: HostGuest): void => {
    const row = maintenance ? { ...toRow(vm, maintenance.status), maintenance: maintenance.metadata.name } : otherwise;
    tracked.set(keyOf(vm), { row, maintenance });
  };

  for (const row of request.status?.startedAt ? (request.status.guests ?? []) : []) {
    const maintenance = management.guestMaintenances.get({ namespace: row.namespace, name: row.maintenance ?? '' });
    // Its record has expired or been deleted. Either way nothing more will happen to it.
    track(vmOfRow(row), maintenance, { ...row, phase: row.phase === 'Succeeded' ? row.phase : 'Cancelled' });
  }
  for (const vmi of present) {
    const tenant = findGuest(vmi.metadata, management)?.tenant.metadata;
    const waiting = toRow(vmi.metadata, { tenant: tenant && { namespace: tenant.namespace ?? '', name: tenant.name } });
    track(vmi.metadata, operationMoving(vmi, management), waiting);
  }
  return [...tracked.values()].sort((a, b) => byName(vmOfRow(a.row), vmOfRow(b.row)));
}

/** Puts each guest before the planner that the real run uses, as a dry run that is never stored. */
export function previewGuests(
  request: HostMaintenance,
  present: VirtualMachineInstance[],
  withTenant: WithTenant,
  snapshot: Snapshot,
): { row: HostGuest; isConnecting: boolean }[] {
  const vmis = present.toSorted((a, b) => byName(a.metadata, b.metadata));
  const launchers = vmis.map((vmi) => nextLauncher(vmi, 'Restart', snapshot.management));
  const limit = Math.max(1, Math.floor(MAX_PREVIEW_FINDINGS / 2 / vmis.length));

  return vmis.flatMap((vmi, index) => {
    const tenant = findGuest(vmi.metadata, snapshot.management)?.tenant;
    if (!tenant) return [];
    const previous = request.status?.guests?.find((row) => keyOf(vmOfRow(row)) === keyOf(vmi.metadata));
    const cause: Cause = { trigger: 'HostMaintenance', vmiUID: vmi.metadata.uid, host: request.spec.nodeName };
    const imagined: GuestMaintenance = {
      metadata: {
        ...request.metadata,
        namespace: vmi.metadata.namespace,
        annotations: { [CAUSE_ANNOTATION]: JSON.stringify(cause) },
      },
      spec: { virtualMachineName: vmi.metadata.name, action: 'Auto', dryRun: true },
      status: { phase: 'Planned', blockers: previous?.blockers },
    };
    const leavingFirst = launchers.slice(0, index).flatMap((launcher) => launcher ?? []);
    const { status } = withTenant(tenant, (access) =>
      planGuest(imagined, snapshot, { access, attempts: new Map(), leavingFirst }),
    );
    const findings = { blockers: status.blockers?.slice(0, limit), warnings: status.warnings?.slice(0, limit) };
    return {
      row: { ...toRow(vmi.metadata, status), ...findings },
      isConnecting: conditionOf({ status }, 'Blocked')?.status === 'Unknown',
    };
  });
}

/** The guests' blockers, as their host reports them. */
export const blockersOfGuests = (guests: (GuestStatus | HostGuest | undefined)[]): StoredBlocker[] =>
  guests.flatMap((guest) => guest?.blockers?.map((blocker) => inTenantsName(blocker, guest.tenant)) ?? []);

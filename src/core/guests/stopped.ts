import { isDeleting, keyOf, refOf } from '../../api/object';
import type { Machine } from '../../api/upstream/hypershift';
import type { Snapshot, WithTenant } from '../objects/cluster';
import { holdOn, type HoldPatch, releaseHold, takeHold } from '../objects/holds';
import { hasReportedSince, isNodeReady } from '../objects/nodes';
import { parseDuration } from '../objects/units';
import { isHalted, isRunning } from '../objects/vms';
import { DONE } from '../requests/waits';
import { findGuest, policyOf } from '../tenants/guest';
import { MACHINE_MARKS } from './node-changes';
import type { GuestWait } from './snapshot';

// Auto-repair deletes a VM whose guest is missing. So when the maintenance of a stopped VM is ended, its Machine's
// exemption passes to the VM itself, as a holder of its own, and ends when the guest is back.

const HOLDER = 'VirtualMachine ';

export const exemptStoppedVM: GuestWait = ({ status, guest, vm, vmi, now }) => {
  const staysDown = isHalted(vm, status.prior?.runStrategy) || status.treatment?.reason === 'StopRequested';
  const wasEnded = status.outcome?.reason === 'RequestDeleted' || status.outcome?.reason === 'RequestEnded';
  if (!wasEnded || !status.prior || !guest || !vm || !staysDown || isRunning(vmi)) return DONE;
  const patch = takeHold(guest.machine, HOLDER + keyOf(vm.metadata), MACHINE_MARKS, now);
  return patch ? { steps: [{ do: 'PatchMachine', machine: guest.machine, patch }] } : DONE;
};

/** The holder that stands for the Machine's stopped VM, if it has one. */
export const stoppedHolderOf = (machine: Machine): string | undefined =>
  holdOn(machine)?.holders.find((holder) => holder.startsWith(HOLDER));

/** The patch that ends the exemption, once the guest is back or has had its time to come. */
export function planStopped(
  machine: Machine,
  withTenant: WithTenant,
  snapshot: Snapshot,
): { patch?: HoldPatch; wakeAt?: number } {
  const { management, now } = snapshot;
  const holder = stoppedHolderOf(machine);
  if (!holder) return {};
  const release = { patch: releaseHold(machine, holder) };
  const ref = refOf(holder.slice(HOLDER.length));
  const [vm, vmi, guest] = [management.vms.get(ref), management.vmis.get(ref), findGuest(ref, management)];
  if (!vm || isDeleting(vm) || !guest) return release;
  if (!vmi || !isRunning(vmi)) return {};

  const startedAt = vmi.metadata.creationTimestamp;
  const lateAt = Date.parse(startedAt) + (parseDuration(policyOf(guest.tenant, snapshot).recoveryTimeout) ?? 0);
  const isBack = withTenant(guest.tenant, (access) => {
    const node = access.state === 'Connected' ? access.cluster.nodes.get({ name: guest.nodeName }) : undefined;
    return node !== undefined && isNodeReady(node) && hasReportedSince(node, startedAt);
  });
  return isBack || now >= lateAt ? release : { wakeAt: lateAt };
}

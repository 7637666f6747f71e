import type { Machine } from '../../api/hypershift';
import { isDeleting, keyOf, refOf } from '../../api/object';
import type { WithTenant, World } from '../cluster';
import { findGuest, policyOf } from '../guest';
import { holdOn, type HoldPatch, releaseHold, takeHold } from '../holds';
import { hasReportedSince, isNodeReady } from '../nodes';
import { parseDuration } from '../units';
import { isHalted, isRunning } from '../vms';
import type { Step } from './decision';
import type { Ending } from './endings';
import { MACHINE_MARKS } from './marks';
import type { Situation } from './situation';

// Auto-repair deletes a VM whose guest is missing. So when the record of a stopped VM is deleted, its Machine's
// exemption passes to the VM itself, as a holder of its own, and ends when the guest is back.

const HOLDER = 'VirtualMachine ';

export function exemptWhileStopped({ status, guest, vm, vmi, now }: Situation, { reason }: Ending): Step[] {
  const staysDown = isHalted(vm, status.prior?.runStrategy) || status.treatment?.reason === 'StopRequested';
  if (reason !== 'RequestDeleted' || !status.prior || !guest || !vm || !staysDown || isRunning(vmi)) return [];
  const patch = takeHold(guest.machine, HOLDER + keyOf(vm.metadata), MACHINE_MARKS, now);
  return patch ? [{ do: 'PatchMachine', machine: guest.machine, patch }] : [];
}

/** The holder that stands for the Machine's stopped VM, if it has one. */
export const stoppedHolderOf = (machine: Machine): string | undefined =>
  holdOn(machine)?.holders.find((holder) => holder.startsWith(HOLDER));

/** The patch that ends the exemption, once the guest is back or has had its time to come. */
export function planStopped(
  machine: Machine,
  withTenant: WithTenant,
  world: World,
): { patch?: HoldPatch; wakeAt?: number } {
  const { fleet, now } = world;
  const holder = stoppedHolderOf(machine);
  if (!holder) return {};
  const release = { patch: releaseHold(machine, holder) };
  const ref = refOf(holder.slice(HOLDER.length));
  const [vm, vmi, guest] = [fleet.vms.get(ref), fleet.vmis.get(ref), findGuest(ref, fleet)];
  if (!vm || isDeleting(vm) || !guest) return release;
  if (!vmi || !isRunning(vmi)) return {};

  const startedAt = vmi.metadata.creationTimestamp;
  const lateAt = Date.parse(startedAt) + (parseDuration(policyOf(guest.tenant, world).recoveryTimeout) ?? 0);
  const isBack = withTenant(guest.tenant, (access) => {
    const node = access.state === 'Connected' ? access.cluster.nodes.get({ name: guest.nodeName }) : undefined;
    return node !== undefined && isNodeReady(node) && hasReportedSince(node, startedAt);
  });
  return isBack || now >= lateAt ? release : { wakeAt: lateAt };
}

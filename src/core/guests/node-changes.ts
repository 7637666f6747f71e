import { MAINTENANCE_LABEL, NOTICE_ANNOTATION } from '../../api/ours/labels';
import type { Node } from '../../api/upstream/kubernetes';
import {
  type Hold,
  holderName,
  holdOn,
  isCordonedByOthers,
  isHolderGone,
  type Marks,
  releaseHold,
  type ReleaseOptions,
  takeHold,
} from '../objects/holds';
import { cordonManagerOf, otherDrainerOf } from '../objects/nodes';
import { toTimestamp } from '../objects/units';
import { tidy } from '../requests/findings';
import type { GuestSnapshot } from './snapshot';
import type { GuestStep } from './steps';

/** Auto-repair replaces a Machine the moment its Node is missing. */
export const MACHINE_MARKS: Marks = { annotations: { 'cluster.x-k8s.io/skip-remediation': 'true' } };

/** A hold that was taken without the label goes on without it, since any change would start its clock again. */
const labelFor = (hold: Hold | undefined): Marks['labels'] =>
  !hold || MAINTENANCE_LABEL in hold.labels ? { [MAINTENANCE_LABEL]: 'active' } : {};

const guestMarks = (node: Node, notice: string, adoptsCordon: boolean): Marks => ({
  cordon: true,
  adoptsCordon,
  labels: { 'node.kubernetes.io/exclude-from-external-load-balancers': 'true', ...labelFor(holdOn(node)) },
  annotations: { 'cluster-autoscaler.kubernetes.io/scale-down-disabled': 'true', [NOTICE_ANNOTATION]: notice },
});

const holderOf = ({ request }: GuestSnapshot): string => (request ? holderName('GuestMaintenance', request) : '');

/** The field managers of kubectl, oc and a browser. */
const BY_HAND = /^(kubectl|oc$|Mozilla)/;

/** CAPK cordons the guest of a VMI that KubeVirt has marked, and the one in OpenShift 4.22 never lifts that. */
export const hasCapksCordon = ({ node, vmi }: GuestSnapshot): boolean =>
  Boolean(vmi?.status?.evacuationNodeName) &&
  node !== undefined &&
  isCordonedByOthers(node) &&
  !otherDrainerOf(node) &&
  !BY_HAND.test(cordonManagerOf(node) ?? '');

export function holdMachine(snapshot: GuestSnapshot): GuestStep[] {
  const machine = snapshot.guest?.machine;
  const patch = machine && takeHold(machine, holderOf(snapshot), MACHINE_MARKS, snapshot.now);
  return patch ? [{ do: 'PatchMachine', machine, patch }] : [];
}

export function holdGuest(snapshot: GuestSnapshot): GuestStep[] {
  const { node, status, request, now } = snapshot;
  const reason = tidy(request?.spec.reason) || 'no reason was given';
  const message = `Cordoned since ${status.phaseTimes?.Draining ?? toTimestamp(now)} for maintenance of its virtual machine: ${reason}`;
  const patch = node && takeHold(node, holderOf(snapshot), guestMarks(node, message, hasCapksCordon(snapshot)), now);
  return patch ? [{ do: 'PatchGuest', node, patch, event: { reason: 'GuestDrainStarted', message } }] : [];
}

/** `keepCordon` leaves the guest closed for whoever is removing it. */
export function releaseHolds(snapshot: GuestSnapshot, keepCordon: boolean): GuestStep[] {
  const { node, status, management } = snapshot;
  const machine = status.machine && management.machines.get(status.machine);
  // The Node was recreated without the cordon that someone had put on it, so ours stands in for theirs.
  const standsIn = status.prior?.cordoned === true && node?.metadata.uid !== status.prior.nodeUID;
  const options: ReleaseOptions = {
    keepCordon: keepCordon || standsIn || (node && otherDrainerOf(node)) !== undefined,
    isGone: (holder) => isHolderGone(holder, management),
  };

  const nodePatch = node && releaseHold(node, holderOf(snapshot), options);
  const machinePatch = machine && releaseHold(machine, holderOf(snapshot), options);
  const event = { reason: 'GuestDrainEnded', message: 'The maintenance of its virtual machine has ended.' };
  return [
    ...(nodePatch ? [{ do: 'PatchGuest', node, patch: nodePatch, event } as const] : []),
    ...(machinePatch ? [{ do: 'PatchMachine', machine, patch: machinePatch } as const] : []),
  ];
}

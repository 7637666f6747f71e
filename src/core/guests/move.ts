import { isCordoned } from '../objects/nodes';
import { isRunning } from '../objects/vms';
import { isUnderMaintenance } from '../requests/records';
import { combine, DONE } from '../requests/waits';
import { isSpare } from '../spares/pool';
import { confirmEmpty, confirmVM } from './checks';
import { forceSourceOf, recordForce } from './force';
import { migrate } from './migration';
import { holdGuest, holdMachine } from './node-changes';
import type { GuestProgress, GuestWait } from './snapshot';
import { needsDrain } from './stages';
import type { GuestStep } from './steps';
import { chooseTreatment } from './treatment';
import { tellOfForce } from './voice';

/** Only DrainOnly gets here with a VM that is down: its owner is free to stop and start it during the hold. */
export const holdWhileDown: GuestWait = (snapshot) => {
  if (isRunning(snapshot.vmi)) return DONE;
  if (!snapshot.vm && !snapshot.vmi) return { ...DONE, notes: { outcome: { reason: 'VirtualMachineDeleted' } } };
  return { notes: { phase: 'Held' }, steps: [...holdMachine(snapshot), ...holdGuest(snapshot)] };
};

/** Each pass begins again at Draining, so the gates close if the guest is no longer empty. */
export const noteTreatment: GuestWait = (snapshot) => ({
  ...DONE,
  notes: {
    phase: 'Draining',
    treatment: chooseTreatment(snapshot),
    forced: undefined,
    // Someone else's migration may have taken the VM to another host meanwhile.
    fromHost: snapshot.vmi?.status?.nodeName,
  },
  // A VM that has been released may have left already, before the caches show it.
  checks: snapshot.status.phase === 'Moving' ? confirmVM(snapshot) : [],
});

export const holdDrainedGuest: GuestWait = (snapshot) => {
  if (snapshot.status.treatment?.action !== 'DrainOnly') return DONE;
  const pool = snapshot.trigger === 'SpareRemoval' ? snapshot.guest?.pool : undefined;
  const steps: GuestStep[] = pool && isSpare(pool) ? [{ do: 'DeleteSpare', pool }] : [];
  const isKnownEmpty = snapshot.request?.status?.phase === 'Held' && steps.length === 0;
  return { notes: { phase: 'Held' }, checks: isKnownEmpty ? [] : [confirmEmpty(snapshot)], steps };
};

/** medik8s uncordons a host that we hold. Until we have closed it again, the VM could come straight back to it. */
export const awaitClosedHost: GuestWait = ({ host, management }) => ({
  isDone: !host || isCordoned(host) || !isUnderMaintenance(host.metadata.name, management),
});

/** Every release, a retried migration and a fallback restart included, is preceded by a live look at the guest. */
export const release: GuestWait = (snapshot) => {
  const { vmi, status } = snapshot;
  if (!vmi) return {};
  const source = needsDrain(snapshot) && !status.drained ? forceSourceOf(snapshot) : undefined;
  const forced = source && recordForce(snapshot, source);
  const moving: GuestProgress = {
    notes: { phase: 'Moving', forced },
    steps: tellOfForce(snapshot, forced),
    checks: status.drained ? [confirmEmpty(snapshot)] : [],
  };
  // Deleting by UID, unlike KubeVirt's restart, can be repeated without restarting the VM twice.
  return combine(
    moving,
    status.treatment?.action === 'LiveMigrate' ? migrate(snapshot) : { steps: [{ do: 'DeleteInstance', vmi }] },
  );
};

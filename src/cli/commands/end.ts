import { keyOf, type Resource } from '../../api/object';
import { COMMAND_ANNOTATION, ROLLOUT_LABEL } from '../../api/ours/labels';
import {
  type GuestMaintenance,
  GuestMaintenances,
  type HostMaintenance,
  HostMaintenances,
} from '../../api/ours/maintenance';
import type { Trigger } from '../../api/ours/reasons';
import { HostRollouts } from '../../api/ours/rollouts';
import { VirtualMachines } from '../../api/upstream/kubevirt';
import { effectOfEnding, type EndEffect, standingCauseOf } from '../../core/records/ending';
import { canBeEnded, isCancellation, isScheduled, isUnfinished } from '../../core/records/maintenance';
import type { Request } from '../../core/requests/plan';
import { vmOf } from '../../core/requests/records';
import { ignoring } from '../../kube/errors';
import { EXIT, type ExitCode } from '../errors';
import { follow } from '../follow';
import { guestsScreen, hostScreen, rolloutScreen } from '../screens';
import type { Session } from '../session';
import { findTarget, isUnfinishedRollout, listRequests, type Requests, type Target } from '../targets';
import type { Screen } from '../terminal';
import { emitRequest } from './start';

export interface EndOptions {
  wait?: boolean;
  timeout?: number;
}

/** For each cause that would at once start the work again, how to withdraw it. */
const WITHDRAWALS: Partial<Record<Trigger, (host: string) => string>> = {
  HostMaintenance: (host) => `End the maintenance of its host, ${host}, instead.`,
  HostDrain: (host) => `Stop the drain of ${host}, and run "oc adm uncordon ${host}".`,
  DrainTaint: (host) => `Take the drain taint off ${host}.`,
  Evacuation: () => "Cancel the VM's evacuation in KubeVirt.",
  Migration: () => 'Delete the VirtualMachineInstanceMigration.',
  VMStop: () => "Set the VM's runStrategy back to Always. If it is not Halted, clear status.stateChangeRequests.",
  VMRestart: () => "Clear the VM's status.stateChangeRequests, or force the restart.",
  VMDeletion: () => 'A deletion cannot be withdrawn, so let it finish or force it.',
  SpareRemoval: () => 'To keep the spare guest, take the label guestdrain.io/spare off its NodePool.',
};

const EFFECTS: Record<EndEffect, string> = {
  NothingBegun: 'The work had not begun.',
  DrainStops: 'The guest takes pods again.',
  MoveFinishes: 'The guest takes pods again once its VM is back.',
  GuestReopens: 'The guest takes pods again.',
  Starts: 'The VM starts, and its guest takes pods again.',
  StartsWithHost: 'The VM can run only on its host, so it starts when that is back.',
  StaysStopped: 'The VM stays stopped until someone starts it.',
};

function refuseIfItComesBack(guest: GuestMaintenance): void {
  const { spec, status } = guest;
  const cause = standingCauseOf(guest);
  const withdrawal = cause && WITHDRAWALS[cause]?.(status?.fromHost ?? '');
  if (withdrawal)
    throw new Error(
      `The work on VM ${spec.virtualMachineName} would start again, because its cause (${cause}) stands. ${withdrawal}`,
    );
}

function consequenceFor(host: HostMaintenance): string {
  const { metadata, spec, status } = host;
  const rollout = metadata.labels?.[ROLLOUT_LABEL];
  const turn = rollout
    ? ` Rollout ${rollout} ${status?.safeAt ? 'counts it as done' : 'skips it, since it was never safe to power off'}.`
    : '';
  const effect = isCancellation(host)
    ? EFFECTS.NothingBegun
    : `Host ${spec.nodeName} is uncordoned as soon as it is Ready.`;
  return effect + turn;
}

/** Ending cannot be undone, and in these cases is probably not what the user means. */
function doubtsAbout({ rollout, host, guest }: Target, { hosts }: Requests): string[] {
  const isConcerned = (one: HostMaintenance): boolean =>
    rollout ? one.metadata.labels?.[ROLLOUT_LABEL] === rollout.metadata.name : one === host;
  const commands = hosts
    .filter(isConcerned)
    .filter(canBeEnded)
    .flatMap(({ metadata, spec }) => {
      const runner = metadata.annotations?.[COMMAND_ANNOTATION];
      return runner
        ? `A command for ${spec.nodeName}, from ${runner}, may still reboot that host once VMs are back on it.`
        : [];
    });
  const request = host ?? guest;
  return request && isScheduled(request)
    ? [`${request.metadata.name} is not due until ${request.spec.notBefore}.`]
    : commands;
}

export async function endWork(session: Session, words: string[], options: EndOptions): Promise<ExitCode> {
  const { client, terminal } = session;
  const requests = await listRequests(session);
  const target = findTarget(words, requests);
  const { rollout, host, guest } = target;
  for (const doubt of doubtsAbout(target, requests)) await session.confirm(`${doubt} End it all the same?`);

  async function end<T extends Request>(
    resource: Resource<T>,
    request: T,
    consequence: string,
    screenOf: (seen: T) => Screen,
    isDone: (seen: T) => boolean,
  ): Promise<ExitCode> {
    const { namespace, name, uid } = request.metadata;
    const what = `${resource.kind} ${keyOf(request.metadata)}`;
    const ended = target.isUnfinished
      ? await client.patch(resource, request.metadata, { metadata: { uid }, spec: { ended: true } })
      : request;
    terminal.show(target.isUnfinished ? `Ended ${what}. ${consequence}` : `${what} is over already.`);
    const resume = ['end', `${resource.plural}/${name}`, ...(namespace ? ['-n', namespace] : []), '--wait'];
    const following = { resource, request: ended, resume, screenOf, isDone };
    emitRequest(session, resource, options.wait ? await follow(session, following, options.timeout) : ended);
    return EXIT.ok;
  }

  if (rollout) {
    const consequence = 'Hosts that wait are skipped, and the others are uncordoned as soon as they are Ready.';
    return end(
      HostRollouts,
      rollout,
      consequence,
      (seen) => rolloutScreen(seen, () => undefined),
      (seen) => !isUnfinishedRollout(seen),
    );
  }
  if (host) return end(HostMaintenances, host, consequenceFor(host), hostScreen, (seen) => !isUnfinished(seen));
  target.guests.forEach(refuseIfItComesBack);
  if (!guest)
    throw new Error(`No HostMaintenance is emptying ${target.id}, so end the work on each of its VMs instead.`);
  const vm = await client.find(VirtualMachines, vmOf(guest)).catch(ignoring(403));
  return end(
    GuestMaintenances,
    guest,
    EFFECTS[effectOfEnding(guest, vm)],
    (seen) => guestsScreen([seen]),
    (seen) => !isUnfinished(seen),
  );
}

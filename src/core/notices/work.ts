// The work that is planned for a guest.

import type { Ref } from '../../api/object';
import { ROLLOUT_LABEL } from '../../api/ours/labels';
import type { GuestMaintenance, HostMaintenance, Treatment } from '../../api/ours/maintenance';
import type { Action } from '../../api/ours/reasons';
import type { HostRollout } from '../../api/ours/rollouts';
import { foreseeTreatment } from '../guests/treatment';
import type { ManagementCluster, Snapshot } from '../objects/cluster';
import { causeOf, isEnded, isObserved, isScheduled, maintenancesOfHost, vmOf } from '../requests/records';
import { whyInvalid } from '../rollouts/validation';
import { nextStart } from '../rollouts/windows';

export interface Work {
  /** The same from a rollout down to the operations that it causes, so that notice is given once. */
  id: string;
  reason?: string;
  treatment?: Treatment;
  /** Its own earliest time, if that is still to come. */
  dueAt?: number;
  /** Its operation is about to be created, and a notice written now would only get in that one's way. */
  isImminent?: boolean;
}

export const idOfRollout = (name: string): string => `HostRollout ${name}`;

function idOf({ metadata }: HostMaintenance | GuestMaintenance): string {
  const rollout = metadata.labels?.[ROLLOUT_LABEL];
  return rollout ? idOfRollout(rollout) : metadata.uid;
}

/** The id of the work that an operation is a part of. */
export function workIdOf(request: GuestMaintenance, management: ManagementCluster): string {
  const { trigger, host } = causeOf(request);
  const [ofHost] = trigger === 'HostMaintenance' ? maintenancesOfHost(host, management) : [];
  return idOf(ofHost ?? request);
}

const hostsAheadOf = (rollout: HostRollout): string[] =>
  rollout.spec.dryRun || isEnded(rollout) || whyInvalid(rollout.spec)
    ? []
    : (rollout.status?.hosts ?? []).flatMap(({ name, phase, skipped, retry }) =>
        !skipped && (phase === 'Waiting' || phase === 'Starting' || phase === 'Emptying' || retry) ? name : [],
      );

const isPending = (request: HostMaintenance): boolean =>
  !request.spec.dryRun && !isEnded(request) && !request.status?.endedAt;

const isUpcoming = (request: GuestMaintenance): boolean =>
  !request.spec.dryRun && isScheduled(request) && !isEnded(request) && !isObserved(request);

export function vmsWithPlannedWork(management: ManagementCluster): Ref[] {
  const hosts = new Set([
    ...management.rollouts.list().flatMap(hostsAheadOf),
    ...management.hostMaintenances.list().flatMap((request) => (isPending(request) ? request.spec.nodeName : [])),
  ]);
  return [
    ...[...hosts].flatMap((host) => management.vmisOn(host).map(({ metadata }) => metadata)),
    ...management.unfinishedMaintenances().filter(isUpcoming).map(vmOf),
  ];
}

type Plan = Work & { dueAt: number; action?: Action };

/** The soonest work for which the VM has no active operation yet. */
export function plannedWorkOn(vm: Ref, snapshot: Snapshot): Work | undefined {
  const { management, now } = snapshot;
  const host = management.vmis.get(vm)?.status?.nodeName ?? '';
  const planOf = (id: string, spec: { reason?: string; notBefore?: string; action?: Action }): Plan => ({
    ...spec,
    id,
    dueAt: Math.max(now, Date.parse(spec.notBefore ?? '') || now),
  });
  const [first] = [
    ...management.rollouts
      .list()
      .filter((rollout) => hostsAheadOf(rollout).includes(host))
      .map(({ metadata, spec }) => ({ ...planOf(idOfRollout(metadata.name), spec), dueAt: nextStart(spec, now).from })),
    ...management.hostMaintenances
      .list()
      .filter((request) => request.spec.nodeName === host && isPending(request))
      .map((request) => planOf(idOf(request), request.spec)),
    ...management
      .maintenancesOf(vm)
      .filter(isUpcoming)
      .map((request) => planOf(idOf(request), request.spec)),
  ].sort((a, b) => a.dueAt - b.dueAt);
  if (!first) return undefined;
  const treatment = foreseeTreatment(vm, first.action, snapshot);
  const isImminent = maintenancesOfHost(host, management).some(({ status }) => !status || status.startedAt);
  return {
    id: first.id,
    reason: first.reason,
    treatment,
    dueAt: first.dueAt > now ? first.dueAt : undefined,
    isImminent,
  };
}

// What each kind of request looks like, as a plan and while it runs.

import { keyOf } from '../api/object';
import type { GuestMaintenance, GuestStatus, HostMaintenance } from '../api/ours/maintenance';
import type { HostRollout, RolloutHost } from '../api/ours/rollouts';
import { describeForce } from '../core/guests/report';
import { isSafeToPowerOff, isUnfinished } from '../core/records/maintenance';
import { inTenantsName } from '../core/requests/findings';
import { plural } from '../core/requests/messages';
import { isUnderWay } from '../core/rollouts/snapshot';
import { type Screen, type Table, type Text, type Tone, toned } from './terminal';

const TONES: Partial<Record<string, Tone>> = {
  Draining: 'busy',
  Moving: 'busy',
  Recovering: 'busy',
  Running: 'busy',
  Emptying: 'busy',
  Returning: 'busy',
  Succeeded: 'good',
  HandedOver: 'good',
  Done: 'good',
  Clear: 'good',
  Held: 'warning',
  Paused: 'warning',
  Skipped: 'warning',
  Observed: 'warning',
  Failed: 'bad',
  Blocked: 'bad',
  Unknown: 'bad',
};

export const phaseText = (phase = 'Pending'): Text => toned(TONES[phase], phase);

interface Finding {
  message: string;
  selfResolving?: boolean;
  count?: number;
  host?: string;
}

function findingLine(finding: Finding): Text {
  const { message, selfResolving, count, host } = finding;
  const text = `${host ? `On ${host}: ` : ''}${message}${count ? ` (${count} such in all)` : ''}`;
  if (selfResolving === undefined) return toned('warning', `Warning: ${text}`);
  return selfResolving ? toned('quiet', `Waiting: ${text}`) : toned('bad', `Needs action: ${text}`);
}

const findingLines = (...findings: (Finding[] | undefined)[]): Text[] =>
  findings.flatMap((some = []) => some.map(findingLine));

type GuestRow = Pick<GuestStatus, 'phase' | 'tenant' | 'treatment' | 'pods'> & {
  virtualMachine: string;
  forced?: Parameters<typeof describeForce>[0];
};

const rowOf = ({ spec, status }: GuestMaintenance): GuestRow => ({
  ...status,
  virtualMachine: spec.virtualMachineName,
});

function describePods({ phase, pods, forced, treatment }: GuestRow): Text {
  if (forced) return toned('warning', describeForce(forced));
  if (treatment?.drainFirst === false) return 'stay on the guest';
  if (!pods) return '-';
  return phase === 'Draining' || pods.remaining > 0
    ? `${pods.remaining} of ${pods.total} left`
    : `${pods.total} drained`;
}

const progressTable = (guests: GuestRow[]): Table => ({
  head: ['VM', 'TENANT', 'ACTION', 'PHASE', 'PODS'],
  rows: guests.map((guest) => [
    guest.virtualMachine,
    guest.tenant?.name ?? '-',
    guest.treatment?.action ?? '-',
    phaseText(guest.phase),
    describePods(guest),
  ]),
});

const planTable = (guests: GuestRow[]): Table => ({
  head: ['VM', 'TENANT', 'PODS TO DRAIN', 'THEN', 'WHY'],
  rows: guests.map(({ virtualMachine, tenant, pods, treatment }) => [
    virtualMachine,
    tenant?.name ?? '-',
    treatment?.drainFirst === false ? 'none' : String(pods?.total ?? 'unknown'),
    treatment?.action ?? '-',
    treatment?.message ?? '',
  ]),
});

export const guestPlanScreen = (plan: GuestMaintenance): Screen => [
  toned('heading', `Plan for VM ${plan.metadata.namespace}/${plan.spec.virtualMachineName}`),
  planTable([rowOf(plan)]),
  ...findingLines(plan.status?.blockers, plan.status?.warnings),
];

export const guestsScreen = (requests: GuestMaintenance[]): Screen => [
  progressTable(requests.map(rowOf)),
  ...requests.flatMap(({ status }) => findingLines(status?.blockers)),
];

export function hostPlanScreen({ spec, status = {} }: HostMaintenance): Screen {
  const { guests = [], pods, blockers, warnings } = status;
  const ofGuests = guests.flatMap(({ warnings = [], tenant }) => warnings.map((one) => inTenantsName(one, tenant)));
  return [
    toned(
      'heading',
      `Plan for host ${spec.nodeName}: move ${plural(guests.length, 'worker VM')}, then evict ${plural(pods?.total ?? 0, 'other pod')}`,
    ),
    planTable(guests),
    ...findingLines(blockers, ofGuests, warnings),
  ];
}

function describeHost(request: HostMaintenance): Text {
  const { spec, status = {} } = request;
  const host = `Host ${spec.nodeName}`;
  if (isSafeToPowerOff(request)) return toned('good', `${host} is safe to power off`);
  if (status.endedAt) return toned('heading', `${host} is ${isUnfinished(request) ? 'going ' : ''}back in service`);
  return toned(
    'heading',
    status.startedAt ? `${host} is being emptied: ${status.drainProgress ?? 0}%` : `${host} waits to start`,
  );
}

export const hostScreen = (request: HostMaintenance): Screen => [
  describeHost(request),
  progressTable(request.status?.guests ?? []),
  ...findingLines(request.status?.blockers),
];

export function rolloutPlanScreen({ status = {} }: HostRollout): Screen {
  const { hosts = [], tenants = [], moves = 0, estimate, blockers, warnings } = status;
  const taken = hosts.filter(({ skipped }) => !skipped);
  return [
    toned('heading', `Plan for ${plural(taken.length, 'host')}, with ${plural(moves, 'VM move')}`),
    {
      head: ['ORDER', 'HOST', 'VMS NOW', 'MOVES', 'VMS AT THE END', 'ROOM ELSEWHERE'],
      rows: taken.map(({ name, vms, moves, vmsAtEnd, fits }, index) => [
        String(index + 1),
        name,
        ...[vms, moves, vmsAtEnd].map((count) => String(count ?? '-')),
        fits === false ? toned('bad', 'no') : fits ? 'yes' : 'unknown',
      ]),
    },
    '',
    {
      head: ['TENANT', 'MIGRATIONS', 'RESTARTS', 'VERDICT'],
      rows: tenants.map((one) => [keyOf(one), String(one.migrations), String(one.restarts), phaseText(one.verdict)]),
    },
    '',
    ...(estimate ? [estimate.message] : []),
    ...findingLines(blockers, warnings),
  ];
}

/** Only the hosts whose turn it is are shown in full, so that it fits a window on a site of any size. */
export function rolloutScreen(
  { metadata, status = {} }: HostRollout,
  maintenanceOf: (host: RolloutHost) => HostMaintenance | undefined,
): Screen {
  const { hosts = [], phase = 'Pending', blockers } = status;
  const done = hosts.filter((host) => host.phase === 'Done');
  const skipped = hosts.filter((host) => host.phase === 'Skipped');
  const tally = `${done.length} of ${plural(hosts.length, 'host')} done${skipped.length > 0 ? `, ${skipped.length} skipped` : ''}`;
  const turns = hosts.filter(isUnderWay).flatMap((host) => maintenanceOf(host) ?? []);
  return [
    toned('heading', `Rollout ${metadata.name}: ${phase}, ${tally}`),
    ...turns.flatMap((turn) => [describeHost(turn), progressTable(turn.status?.guests ?? [])]),
    ...findingLines(blockers),
  ];
}

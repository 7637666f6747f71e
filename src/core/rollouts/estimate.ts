import { ESTIMATED_TASKS, type EstimatedTask } from '../../api/ours/rollout-reasons';
import type { Estimate } from '../../api/ours/rollouts';
import type { HostedCluster } from '../../api/upstream/hypershift';
import type { ManagementCluster } from '../objects/cluster';
import { formatDuration, toTimestamp } from '../objects/units';
import { plural } from '../requests/messages';
import { medianOf, msBetween } from '../requests/past';
import { slotLimitOf } from '../tenants/budget';
import type { Round } from './forecast';
import { tenantOf } from './movers';
import type { RolloutSnapshot } from './snapshot';
import { whyInvalid } from './validation';
import { nextStart } from './windows';

const MINUTE_MS = 60_000;

/** For a site with no records yet. */
const GUESSES_MS: Record<EstimatedTask, number> = {
  LiveMigrate: 4 * MINUTE_MS,
  Restart: 8 * MINUTE_MS,
  HostWork: 30 * MINUTE_MS,
};

const TASK_TEXT: Record<EstimatedTask, string> = {
  LiveMigrate: 'to drain and migrate a guest',
  Restart: 'to drain and restart one',
  HostWork: 'for your work on a host',
};

type Assumption = Estimate['assumptions'][number];

const pastTimes = (task: EstimatedTask, management: ManagementCluster): number[] =>
  task === 'HostWork'
    ? management.hostMaintenances.list().map(({ status }) => msBetween(status?.safeAt, status?.finishedAt))
    : management.guestMaintenances
        .list()
        .filter(({ status }) => status?.treatment?.action === task && !status.forced)
        .map(({ status }) => msBetween(status?.phaseTimes?.Draining, status?.phaseTimes?.Succeeded));

function assume(task: EstimatedTask, management: ManagementCluster): Assumption {
  const { ms = GUESSES_MS[task], records } = medianOf(pastTimes(task, management));
  return { task, seconds: Math.ceil(ms / 1000), records };
}

/** Tenants are drained side by side, each as many guests at a time as its budget allows. */
function timeToEmpty({ moves }: Round, msFor: (task: EstimatedTask) => number, snapshot: RolloutSnapshot): number {
  const times = new Map<HostedCluster | undefined, number[]>();
  for (const { mover } of moves) {
    const time = mover.vm ? [msFor(mover.vm.action === 'LiveMigrate' ? 'LiveMigrate' : 'Restart')] : [];
    times.set(tenantOf(mover), [...(times.get(tenantOf(mover)) ?? []), ...time]);
  }
  const ofTenants = [...times].map(([tenant, each]) => {
    const slots = tenant ? slotLimitOf(tenant, undefined, snapshot) : Infinity;
    return Math.max(0, ...each) * Math.max(1, Math.ceil(each.length / slots));
  });
  return Math.max(0, ...ofTenants);
}

export function estimate(rounds: Round[], snapshot: RolloutSnapshot): Estimate | undefined {
  const { request, status, management } = snapshot;
  if (rounds.length === 0 || whyInvalid(request.spec)) return undefined;
  const assumptions = ESTIMATED_TASKS.map((task) => assume(task, management));
  const msFor = (task: EstimatedTask): number => 1000 * (assumptions.find((one) => one.task === task)?.seconds ?? 0);

  // By the minute, or every pass would have a new status to store.
  const now = Math.ceil(snapshot.now / MINUTE_MS) * MINUTE_MS;
  let [total, clock] = [0, now];
  for (const round of rounds) {
    const { startedAt, safeAt } = status.hosts.find(({ name }) => name === round.hosts[0]) ?? {};
    const spent = safeAt ? Math.max(0, now - MINUTE_MS - Date.parse(safeAt)) : 0;
    const length = timeToEmpty(round, msFor, snapshot) + Math.max(0, msFor('HostWork') - spent);
    total += length;
    clock = (startedAt ? clock : nextStart(request.spec, clock).from) + length;
  }

  const describe = ({ task, seconds, records }: Assumption): string =>
    `${formatDuration(seconds * 1000)} ${TASK_TEXT[task]} (${records > 0 ? `the median of ${plural(records, 'record')}` : 'a guess'})`;
  return {
    seconds: Math.round(total / 1000),
    finishAt: request.spec.paused ? undefined : toTimestamp(clock),
    message: `About ${formatDuration(total)}, if nothing blocks and it takes ${assumptions.map(describe).join(', ')}.`,
    assumptions,
  };
}

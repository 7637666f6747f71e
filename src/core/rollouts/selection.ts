import type { RolloutHost, RolloutSpec } from '../../api/ours/rollouts';
import type { ManagementCluster } from '../objects/cluster';
import { matchesLabels } from '../objects/selectors';
import { toTimestamp } from '../objects/units';
import { isRunning } from '../objects/vms';
import { about } from '../requests/findings';
import { DONE } from '../requests/waits';
import { stuckOn, warn } from './findings';
import { hasEnded, nodeOf, type RolloutSnapshot, type RolloutWait } from './snapshot';

/** With its findings and receipts, a larger rollout could outgrow what etcd stores in one object. */
export const MAX_HOSTS = 500;

export const hostsMatching = ({ hostSelector }: RolloutSpec, management: ManagementCluster): string[] =>
  management.nodes
    .list()
    .flatMap(({ metadata }) => (matchesLabels(hostSelector, metadata.labels) ? metadata.name : []));

export const countVMs = (host: string, management: ManagementCluster): number =>
  management.vmisOn(host).filter(isRunning).length;

/** A real rollout does this once. A preview does it each time, and keeps what it has found out about each host. */
export const selectHosts: RolloutWait = (snapshot) => {
  const { request, status, management } = snapshot;
  if ((status.hosts.length > 0 && !request.spec.dryRun) || hasEnded(snapshot)) return DONE;
  const hosts = hostsMatching(request.spec, management).map((name): RolloutHost => {
    const { checkedAt, blockers, warnings, unlisted } = status.hosts.find((row) => row.name === name) ?? {};
    return { name, phase: 'Waiting', checkedAt, blockers, warnings, unlisted };
  });
  return { isDone: hosts.length > 0, notes: { hosts }, blockers: hosts.length > 0 ? [] : [stuckOn('NoHostSelected')] };
};

export function whySkipped(row: RolloutHost, snapshot: RolloutSnapshot): RolloutHost['skipped'] {
  if (!nodeOf(row, snapshot)) return 'HostDeleted';
  if (hasEnded(snapshot)) return 'RolloutEnded';
  return !row.safeAt && snapshot.request.spec.skipHosts?.includes(row.name) ? 'Listed' : undefined;
}

export const noteSkips: RolloutWait = (snapshot) => {
  const finishedAt = snapshot.request.spec.dryRun ? undefined : toTimestamp(snapshot.now);
  const hosts = snapshot.status.hosts.map((row): RolloutHost => {
    const skipped = row.phase === 'Waiting' ? whySkipped(row, snapshot) : undefined;
    return skipped ? { name: row.name, phase: 'Skipped', skipped, finishedAt } : row;
  });
  return { ...DONE, notes: { hosts } };
};

/** Only the first host's VMs have no finished host to go to, and move twice. The order stands once that has started. */
export const orderHosts: RolloutWait = ({ status, management }) => {
  if (status.startedAt) return DONE;
  const hosts = status.hosts.toSorted(
    (a, b) =>
      countVMs(a.name, management) - countVMs(b.name, management) ||
      a.name.localeCompare(b.name, 'en', { numeric: true }),
  );
  return { ...DONE, notes: { hosts } };
};

export const noteLatecomers: RolloutWait = ({ request, status, management }) => ({
  ...DONE,
  warnings: hostsMatching(request.spec, management)
    .filter((name) => !status.hosts.some((row) => row.name === name))
    .map((name) => warn('HostNotIncluded', about('Node', { name }))),
});

import { isDeleting } from '../../api/object';
import type { CheckId, PoolBlockerReason, PoolPhase } from '../../api/ours/pool-reasons';
import type { Check, Member, PoolStatus } from '../../api/ours/pools';
import { toConditions, type Verdict } from '../requests/conditions';
import { expiryOf } from '../requests/expiry';
import { blockedVerdict, toBlockers } from '../requests/findings';
import { requesterOf } from '../requests/records';
import { withNotes } from '../requests/waits';
import type { PoolBlocker } from './findings';
import { wantedCountOf } from './node-pool';
import { hasStarted } from './ownership';
import { firstBlock, worstFirst } from './preflight';
import type { PoolSnapshot, PoolWait } from './snapshot';
import { describePreview, withServers } from './text';

const NOT_STARTED: Verdict = { holds: false, reason: 'NotStarted', message: 'Nothing is running for this pool' };

/** The blockers that keep a pool from being served at all. Its Ready condition names them. */
const OUT_OF_SERVICE: PoolBlockerReason[] = ['ProviderEnabled', 'NamespaceAllowed', 'TenantDeleted', 'NodePoolDeleted'];

/** True of nearly every pool, so they follow what is peculiar to this one. */
const ROUTINE: CheckId[] = ['Supported', 'KubeVirtVolumes', 'Reachability'];

/** A tenant that does not answer casts doubt on all the rest. */
const rankOf = ({ id }: Check): number => (id === 'TenantReachable' ? -2 : ROUTINE.indexOf(id));

/** A check that could not be made is a warning too. */
export function describePlan(checks: Check[]): string {
  const findings = worstFirst(checks)
    .filter(({ result }) => result !== 'Pass')
    .sort((a, b) => rankOf(a) - rankOf(b))
    .map(({ id, result, message }) => ({ reason: id, result, message: `${message}.` }));
  const blocks = findings.filter(({ result }) => result === 'Block');
  return (
    describePreview(
      blocks,
      findings.filter(({ result }) => result !== 'Block'),
    ) ?? 'Nothing blocks this pool'
  );
}

const countReady = (members: Member[]): number =>
  members.filter(({ stage, stall }) => stage === 'Ready' && !stall).length;

/** `blockers` are in the order of the waits, which puts the most telling first. */
function summarize({ pool, nodePool, status }: PoolSnapshot, blockers: PoolBlocker[]): [PoolPhase, string] {
  const { checks = [], members = [], agentNamespace } = status;
  const [first] = blockers;
  if (isDeleting(pool)) return ['Deleting', first?.message ?? `Draining and removing machines: ${members.length} left`];
  if (pool.spec.dryRun) return ['Planned', withServers(describePlan(checks), status.servers)];
  if (!agentNamespace) return ['Blocked', first?.message ?? ''];
  if (first) return [first.reason === 'ProviderNotReady' ? 'Provisioning' : 'Degraded', first.message];
  if (!nodePool) return ['Provisioning', status.provider ? 'Creating the NodePool' : 'Starting'];

  const [ready, wanted] = [countReady(members), wantedCountOf(nodePool, members)];
  return [
    ready === wanted && members.length === wanted ? 'Ready' : 'Provisioning',
    `${ready} of ${wanted} nodes are Ready`,
  ];
}

export function reportPool(seen: PoolSnapshot, progress: ReturnType<PoolWait>): PoolStatus {
  const snapshot = withNotes(seen, progress.notes);
  const { pool, nodePool, status, settings, now } = snapshot;
  const { checks = [], members = [], agentNamespace } = status;
  const found = progress.blockers ?? [];
  const blockers = toBlockers(found, pool.status?.blockers, now);
  const [planned, message] = summarize(snapshot, found);

  // The driver adds this blocker after we have planned, and takes it off once the steps succeed or are not needed.
  const failure = progress.steps?.length
    ? status.blockers?.find(({ reason }) => reason === 'RequestFailed')
    : undefined;
  const phase = failure && planned !== 'Deleting' ? 'Degraded' : planned;
  const cause = (agentNamespace ? found.find(({ reason }) => OUT_OF_SERVICE.includes(reason)) : undefined) ?? failure;
  const block = firstBlock(checks);
  const verdicts = {
    PreflightPassed: { holds: !block, reason: block?.id ?? 'Passed', message: block?.message ?? 'No check blocks' },
    ProviderReady: status.provider ?? NOT_STARTED,
    Ready: { holds: phase === 'Ready', reason: cause?.reason ?? phase, message: failure?.message ?? message },
    Blocked: blockedVerdict(blockers),
  };
  return {
    observedGeneration: pool.metadata.generation,
    phase,
    message,
    conditions: toConditions(pool, verdicts, now),
    requester: requesterOf(pool),
    blockers,
    checks: worstFirst(checks),
    servers: pool.spec.dryRun ? status.servers : undefined,
    members,
    readyMembers: countReady(members),
    agentNamespace,
    nodePoolUID: status.nodePoolUID ?? (hasStarted(pool) ? nodePool?.metadata.uid : undefined),
    expiresAt: pool.spec.dryRun
      ? expiryOf(pool, pool.metadata.creationTimestamp, settings.retention.previews)
      : undefined,
  };
}

import type { NodePool } from '../../api/upstream/hypershift';
import { REQUESTER_ANNOTATION } from '../../api/ours/labels';
import { isDeleting } from '../../api/object';
import type { CheckId, PoolPhase } from '../../api/ours/pool-reasons';
import type { Check, HybridNodePool, Member, PoolStatus } from '../../api/ours/pools';
import { toConditions, type Verdict } from '../requests/conditions';
import { waitFor } from '../requests/findings';
import { firstBlock, worstFirst } from './preflight';
import { describePreview } from './text';

/** What one pass found. Fields that it never reached stay as they were. */
export interface Findings {
  checks: Check[];
  agentNamespace?: string;
  nodePool?: NodePool;
  members?: Member[];
  provider?: Verdict;
  /** Why the pool cannot be served: a refused write, withdrawn rights, or a NodePool or tenant that has gone. */
  trouble?: { reason: string; message: string };
}

const NOT_STARTED: Verdict = { holds: false, reason: 'NotStarted', message: 'Nothing is running for this pool' };

const nameOf = ({ vm, node, machine }: Member): string | undefined => vm?.name ?? node ?? machine;

/** True of nearly every pool, so they follow what is peculiar to this one. */
const ROUTINE: CheckId[] = ['Supported', 'KubeVirtVolumes', 'Reachability'];

/** A tenant that does not answer casts doubt on all the rest. */
const rankOf = ({ id }: Check): number => (id === 'TenantReachable' ? -2 : ROUTINE.indexOf(id));

/** A check that could not be made is a warning too. */
function describePlan(checks: Check[]): string {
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

function summarize(pool: HybridNodePool, found: Findings, members: Member[], ready: number): [PoolPhase, string] {
  const { checks, nodePool, provider, trouble } = found;
  const block = firstBlock(checks);
  const stalled = members.find(({ stall }) => stall);
  const problem = trouble?.message ?? (stalled && `${nameOf(stalled)} is ${stalled.stage}. ${stalled.stall?.message}`);

  if (isDeleting(pool)) return ['Deleting', problem ?? `Draining and removing machines: ${members.length} left`];
  if (pool.spec.dryRun) return ['Planned', problem ?? describePlan(checks)];
  if (!(found.agentNamespace ?? pool.status?.agentNamespace)) return ['Blocked', problem ?? block?.message ?? ''];
  if (problem) return ['Degraded', problem];
  if (!provider?.holds) return ['Provisioning', provider?.message ?? 'Starting'];
  if (!nodePool) return block ? ['Degraded', block.message] : ['Provisioning', 'Creating the NodePool'];

  const { replicas, autoScaling } = nodePool.spec;
  const wanted = autoScaling ? Math.max(autoScaling.min, members.length) : (replicas ?? 0);
  if (block && members.length < wanted) return ['Degraded', block.message];
  return [
    ready === wanted && members.length === wanted ? 'Ready' : 'Provisioning',
    `${ready} of ${wanted} nodes are Ready`,
  ];
}

export function poolStatus(pool: HybridNodePool, found: Findings, now: number): PoolStatus {
  const members = found.members ?? pool.status?.members ?? [];
  const readyMembers = members.filter(({ stage, stall }) => stage === 'Ready' && !stall).length;
  const [phase, message] = summarize(pool, found, members, readyMembers);
  const block = firstBlock(found.checks);
  const verdicts = {
    PreflightPassed: { holds: !block, reason: block?.id ?? 'Passed', message: block?.message ?? 'No check blocks' },
    ProviderReady: found.provider ?? NOT_STARTED,
    Ready: { holds: phase === 'Ready', reason: found.trouble?.reason ?? phase, message },
  };
  return {
    observedGeneration: pool.metadata.generation,
    phase,
    message,
    conditions: toConditions(pool, verdicts, now),
    requester: pool.metadata.annotations?.[REQUESTER_ANNOTATION],
    checks: worstFirst(found.checks),
    members,
    readyMembers,
    agentNamespace: pool.status?.agentNamespace ?? found.agentNamespace,
    nodePoolUID: pool.status?.nodePoolUID ?? found.nodePool?.metadata.uid,
  };
}

/** Keeps what was last known, which the next pass goes on from. */
export function watchLostStatus(pool: HybridNodePool, error: string, now: number): PoolStatus {
  const { reason, message } = waitFor('WatchLost', undefined, error);
  const others = (pool.status?.conditions ?? []).filter(({ type }) => type !== 'Ready');
  const doubt = toConditions(pool, { Ready: { holds: undefined, reason, message } }, now);
  return { ...pool.status, message, conditions: [...others, ...doubt] };
}

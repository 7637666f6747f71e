import { MOVE_WARNING_REASONS } from '../../../api/ours/pool-reasons';
import type { MoveWarning } from '../../../api/ours/pools';
import type { Node, Pod } from '../../../api/upstream/kubernetes';
import { gapsOf, lossesOf, riskyReturnsOf, slowToStop } from '../../drain/costs';
import { strandedBy } from '../../drain/forecast';
import { workloadsOn } from '../../objects/pods';
import { formatBytes, parseDuration } from '../../objects/units';
import { about, condense } from '../../requests/findings';
import { isOnOtherNetwork } from '../networks';
import { backingOf, providerOf } from '../source';
import type { Comparison } from './comparison';
import { costsFromDrain, warn } from './findings';
import { sizeOf } from './scaling';
import { addedNodesOf, type ConnectedSnapshot, keepsNodes } from './snapshot';

const rankOf = ({ reason }: MoveWarning): number => MOVE_WARNING_REASONS.indexOf(reason);

/** The gravest first. Every reason keeps a place, since the status line names them all. */
export const gravestFirst = (warnings: MoveWarning[]): MoveWarning[] =>
  condense(warnings, Infinity).sort((a, b) => rankOf(a) - rankOf(b));

function capacityWarnings({ move, target, freeServers }: ConnectedSnapshot, { capacity }: Comparison): MoveWarning[] {
  const { added, removed } = capacity;
  const to = about('NodePool', target.nodePool);
  const { phase, message } = backingOf(target)?.status ?? {};
  const tooFew = providerOf(target) === 'BareMetal' && freeServers.length < addedNodesOf(move);
  const supply = [
    ...(tooFew ? [warn('FreeServers', to, `${freeServers.length}/${addedNodesOf(move)}`)] : []),
    ...(phase === 'Degraded' ? [warn('TargetDegraded', to, message)] : []),
  ];
  if (!added) return [...supply, warn('CapacityUnknown', to)];

  const shrinking = (['cpu', 'memory', 'gpus'] as const).filter((name) => added[name] < removed[name]);
  if (shrinking.length === 0) return supply;
  const figures = shrinking.map((name) => {
    const format = name === 'memory' ? formatBytes : String;
    return `${name} ${format(added[name])} for ${format(removed[name])}`;
  });
  return [...supply, { ...warn('LessCapacity', to, figures.join(', ')), detail: shrinking.join(', ') }];
}

function placementWarnings({ move, target }: ConnectedSnapshot, { cannotFollow }: Comparison): MoveWarning[] {
  const staying = cannotFollow.filter(({ stranded }) => !stranded).length;
  return [
    ...cannotFollow
      .filter(({ stranded }) => stranded && move.spec.allowStrandedPods)
      .map((pod) => warn('PodStranded', about('Pod', pod, true), pod.obstacle)),
    ...(staying > 0 ? [warn('PodsCannotFollow', about('NodePool', target.nodePool), `${staying}`)] : []),
  ];
}

function poolWarnings({ move, source, target }: ConnectedSnapshot): MoveWarning[] {
  const emptied = sizeOf(source) <= move.spec.nodes ? source : undefined;
  return [
    ...(isOnOtherNetwork(source.nodePool, target.nodePool)
      ? [warn('NetworksDiffer', about('NodePool', target.nodePool))]
      : []),
    ...[source, target]
      .filter(({ nodePool }) => nodePool.spec.autoScaling)
      .map((pool) =>
        warn(pool === emptied ? 'AutoscalingEnds' : 'AutoscalingSuspended', about('NodePool', pool.nodePool)),
      ),
  ];
}

/** The timeout is Cluster API's, and does not cut short a drain of our own. */
function timeoutWarnings(snapshot: ConnectedSnapshot, pods: Pod[]): MoveWarning[] {
  const {
    source: { nodePool },
    cluster,
  } = snapshot;
  const { nodeDrainTimeout = '0' } = nodePool.spec;
  const timeoutMs = parseDuration(nodeDrainTimeout);
  if (!timeoutMs || keepsNodes(snapshot)) return [];
  return [
    warn('DrainTimeout', about('NodePool', nodePool), nodeDrainTimeout),
    ...slowToStop(pods, timeoutMs, cluster).flatMap(({ object, detail }) =>
      object ? warn('GraceOutlastsDrainTimeout', object, detail) : [],
    ),
  ];
}

export function warningsOf(snapshot: ConnectedSnapshot, [first]: Node[], comparison: Comparison): MoveWarning[] {
  const { cluster } = snapshot;
  const { pods } = comparison;
  return gravestFirst([
    ...capacityWarnings(snapshot, comparison),
    ...placementWarnings(snapshot, comparison),
    ...timeoutWarnings(snapshot, pods),
    ...costsFromDrain([
      ...lossesOf(pods, cluster, true),
      ...riskyReturnsOf(pods, cluster, true),
      ...(first ? gapsOf(pods, first, strandedBy(first, [], cluster), cluster) : []),
    ]),
    ...poolWarnings(snapshot),
  ]);
}

/** A change of nodeDrainTimeout reaches the Machines that exist, so its warnings follow it while the move runs. */
export function withCurrentTimeout(snapshot: ConnectedSnapshot): MoveWarning[] {
  const { warnings: stored = [], departures = [] } = snapshot.status;
  const said = stored.find(({ reason }) => reason === 'DrainTimeout')?.detail;
  if (said === timeoutWarnings(snapshot, [])[0]?.detail) return stored;
  const others = stored.filter(({ reason }) => reason !== 'DrainTimeout' && reason !== 'GraceOutlastsDrainTimeout');
  const podsLeft = departures.flatMap(({ node }) => (node ? workloadsOn(node, snapshot.cluster) : []));
  return gravestFirst([...others, ...timeoutWarnings(snapshot, podsLeft)]);
}

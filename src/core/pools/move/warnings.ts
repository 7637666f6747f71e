import type { Node, Pod } from '../../../api/upstream/kubernetes';
import { MOVE_WARNING_REASONS } from '../../../api/ours/pool-reasons';
import type { MoveWarning } from '../../../api/ours/pools';
import { gapsOf, lossesOf, riskyReturnsOf, slowToStop } from '../../drain/costs';
import { about, condense } from '../../requests/findings';
import { formatBytes, parseDuration } from '../../objects/units';
import { backingOf, providerOf } from '../source';
import type { Comparison } from './comparison';
import { caution, costsFromDrain } from './findings';
import { addedNodesOf, type Scene } from './scene';

const rankOf = ({ reason }: MoveWarning): number => MOVE_WARNING_REASONS.indexOf(reason);

/** The gravest first. Every reason keeps a place, since the status line names them all. */
export const inOrder = (warnings: MoveWarning[]): MoveWarning[] =>
  condense(warnings, Infinity).sort((a, b) => rankOf(a) - rankOf(b));

function capacityWarnings({ move, target, freeServers }: Scene, { capacity }: Comparison): MoveWarning[] {
  const { added, removed } = capacity;
  const to = about('NodePool', target.nodePool);
  const { phase, message } = backingOf(target)?.status ?? {};
  const tooFew = providerOf(target) === 'BareMetal' && freeServers.length < addedNodesOf(move);
  const supply = [
    ...(tooFew ? [caution('FreeServers', to, `${freeServers.length}/${addedNodesOf(move)}`)] : []),
    ...(phase === 'Degraded' ? [caution('TargetDegraded', to, message)] : []),
  ];
  if (!added) return [...supply, caution('CapacityUnknown', to)];

  const shrinking = (['cpu', 'memory', 'gpus'] as const).filter((name) => added[name] < removed[name]);
  if (shrinking.length === 0) return supply;
  const figures = shrinking.map((name) => {
    const format = name === 'memory' ? formatBytes : String;
    return `${name} ${format(added[name])} for ${format(removed[name])}`;
  });
  return [...supply, { ...caution('LessCapacity', to, figures.join(', ')), detail: shrinking.join(', ') }];
}

function placementWarnings({ move, target }: Scene, { cannotFollow }: Comparison): MoveWarning[] {
  const staying = cannotFollow.filter(({ stranded }) => !stranded).length;
  return [
    ...cannotFollow
      .filter(({ stranded }) => stranded && move.spec.allowStrandedPods)
      .map((pod) => caution('PodStranded', about('Pod', pod, true), pod.obstacle)),
    ...(staying > 0 ? [caution('PodsCannotFollow', about('NodePool', target.nodePool), `${staying}`)] : []),
  ];
}

function timeoutWarnings({ source: { nodePool } }: Scene, pods: Pod[]): MoveWarning[] {
  const { nodeDrainTimeout = '0' } = nodePool.spec;
  const timeoutMs = parseDuration(nodeDrainTimeout);
  if (!timeoutMs) return [];
  return [
    caution('DrainTimeout', about('NodePool', nodePool), nodeDrainTimeout),
    ...slowToStop(pods, timeoutMs).flatMap(({ object, detail }) =>
      object ? caution('GraceOutlastsDrainTimeout', object, detail) : [],
    ),
  ];
}

export function warningsOf(scene: Scene, [first]: Node[], comparison: Comparison): MoveWarning[] {
  const { source, target, cluster } = scene;
  const { pods } = comparison;
  return inOrder([
    ...capacityWarnings(scene, comparison),
    ...placementWarnings(scene, comparison),
    ...timeoutWarnings(scene, pods),
    ...costsFromDrain([
      ...lossesOf(pods, cluster, true),
      ...riskyReturnsOf(pods, cluster, true),
      ...(first ? gapsOf(pods, first, [], cluster) : []),
    ]),
    ...[source, target]
      .filter(({ nodePool }) => nodePool.spec.autoScaling)
      .map(({ nodePool }) => caution('AutoscalingSuspended', about('NodePool', nodePool))),
  ]);
}

/** A change of nodeDrainTimeout reaches the Machines that exist, so its warnings follow it while the move runs. */
export function withCurrentTimeout(scene: Scene, stored: MoveWarning[], podsLeft: () => Pod[]): MoveWarning[] {
  const said = stored.find(({ reason }) => reason === 'DrainTimeout')?.detail;
  if (said === timeoutWarnings(scene, [])[0]?.detail) return stored;
  const others = stored.filter(({ reason }) => reason !== 'DrainTimeout' && reason !== 'GraceOutlastsDrainTimeout');
  return inOrder([...others, ...timeoutWarnings(scene, podsLeft())]);
}

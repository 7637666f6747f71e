import type { NodePool } from '../../api/hypershift';
import type { Node } from '../../api/kubernetes';
import type { Warning } from '../../api/maintenance';
import { keyOf } from '../../api/object';
import { activeMaintenancesIn } from '../budget';
import type { TenantCluster } from '../cluster';
import { foreignCordonOn, gapsOf, lossesOf, riskyReturnsOf, slowToStop } from '../drain/costs';
import { type DeadEnd, deadEndsOf, firstOutage, lastReplicasOn, strandedBy } from '../drain/forecast';
import type { Circumstances } from '../drain/outlook';
import { needsAPerson } from '../findings';
import { isOpen } from '../nodes';
import { workloadsOn } from '../pods';
import { hasCordoned } from '../records';
import { parseDuration } from '../units';
import { hasCapksCordon } from './marks';
import type { Situation } from './situation';

// What draining this guest would mean, given the tenant's other guests.

/** The guests that other maintenances have closed, or have announced that they will. */
function guestsOut({ tenant, fleet, maintenance }: Situation): { name?: string; returnsByItself: boolean }[] {
  return (tenant ? activeMaintenancesIn(tenant, fleet) : [])
    .filter(
      ({ metadata, status }) =>
        metadata.uid !== maintenance.metadata.uid && hasCordoned(status) && !status?.prior?.backAt,
    )
    .map(({ status }) => ({
      name: status?.guestNode,
      returnsByItself:
        (status?.treatment?.action === 'Restart' || status?.treatment?.action === 'LiveMigrate') &&
        !status.blockers?.some(needsAPerson),
    }));
}

function openGuests(situation: Situation, node: Node, cluster: TenantCluster): Node[] {
  const out = new Set(guestsOut(situation).map(({ name }) => name));
  return cluster.nodes.list().filter((other) => other !== node && isOpen(other) && !out.has(other.metadata.name));
}

const poolsOf = ({ tenant, fleet }: Situation): NodePool[] =>
  fleet.nodePools
    .list()
    .filter(
      ({ metadata, spec }) =>
        metadata.namespace === tenant?.metadata.namespace && spec.clusterName === tenant?.metadata.name,
    );

/** An autoscaler adds a node only for pods that are Pending, so it has to be given the chance. */
const mayAutoscale = (situation: Situation): boolean =>
  poolsOf(situation).some(({ spec, status }) => spec.autoScaling && (status?.replicas ?? 0) < spec.autoScaling.max);

/** A pool has been asked for more nodes than have joined. */
const isGrowing = (situation: Situation): boolean =>
  poolsOf(situation).some(({ spec, status }) => (spec.replicas ?? 0) > (status?.replicas ?? Infinity)) &&
  guestsOut(situation).length === 0;

export const expectsGuests = (situation: Situation): boolean =>
  mayAutoscale(situation) ||
  isGrowing(situation) ||
  guestsOut(situation).some(({ returnsByItself }) => returnsByItself);

const beforeCordon = (situation: Situation, open: Node[], cluster: TenantCluster): Circumstances => ({
  cluster,
  inTenant: true,
  closedAt: Infinity,
  draining: guestsOut(situation)
    .flatMap(({ name }) => name ?? [])
    .filter((name) => !open.some(({ metadata }) => metadata.name === name)),
  now: situation.now,
});

/** Why a drain must not begin: it would never end, or it would finish off a workload. */
export function deadEnds(situation: Situation, node: Node, cluster: TenantCluster): DeadEnd[] {
  return [...unfinishable(situation, node, cluster), ...lastOfTheUnrecovered(situation, node, cluster)];
}

/** Waiting helps if a node is being added, or if the drain would end with the guests that are on their way back. */
function unfinishable(situation: Situation, node: Node, cluster: TenantCluster): DeadEnd[] {
  if (mayAutoscale(situation)) return [];
  const among = (others: Node[]): DeadEnd[] => deadEndsOf(node, others, beforeCordon(situation, others, cluster));
  const open = openGuests(situation, node, cluster);
  const found = among(open);
  if (found.length === 0) return [];
  const returning = guestsOut(situation)
    .filter(({ returnsByItself }) => returnsByItself)
    .flatMap(({ name = '' }) => cluster.nodes.get({ name }) ?? []);
  const selfResolving = isGrowing(situation) || (returning.length > 0 && among([...open, ...returning]).length === 0);
  return found.map((one) => ({ ...one, obstacle: { ...one.obstacle, selfResolving } }));
}

/** The wait for a workload's recovery has a timeout. That must not let one guest after another take it down to nothing. */
function lastOfTheUnrecovered({ tenant, fleet }: Situation, node: Node, cluster: TenantCluster): DeadEnd[] {
  const unrecovered = new Set(
    fleet.guestMaintenances
      .list()
      .filter(({ status }) => status?.tenant && tenant && keyOf(status.tenant) === keyOf(tenant.metadata))
      .flatMap(({ status }) => status?.warnings ?? [])
      .flatMap(({ reason, object }) => (reason === 'WorkloadsNotRecovered' && object ? keyOf(object) : [])),
  );
  if (unrecovered.size === 0) return [];
  return lastReplicasOn(node, cluster).filter(({ obstacle: { object } }) => object && unrecovered.has(keyOf(object)));
}

/** The name of a pod that shows why the guest is better left undrained, if the VM can migrate as it is. */
export function nowhereToDrainTo(situation: Situation): string | undefined {
  const { node, cluster } = situation;
  if (!node || !cluster) return undefined;
  const open = openGuests(situation, node, cluster);
  const stranded = strandedBy(node, open, cluster);
  const pod =
    firstOutage(stranded, cluster) ?? deadEndsOf(node, open, beforeCordon(situation, open, cluster), stranded)[0]?.pod;
  return pod && keyOf(pod.metadata);
}

/** What draining the guest costs its workloads, even when all goes well. */
export function costsOfDraining(situation: Situation, node: Node, cluster: TenantCluster): Warning[] {
  const pods = workloadsOn(node.metadata.name, cluster);
  return [
    ...lossesOf(pods, cluster, true),
    ...gapsOf(pods, node, openGuests(situation, node, cluster), cluster),
    ...riskyReturnsOf(pods, cluster, true),
    ...slowToStop(pods, parseDuration(situation.policy.drain.timeout) ?? 0),
    ...(hasCapksCordon(situation) ? [] : foreignCordonOn(node, true)),
  ];
}

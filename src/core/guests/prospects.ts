import type { Node } from '../../api/kubernetes';
import type { Warning } from '../../api/maintenance';
import { activeMaintenancesIn } from '../budget';
import type { TenantCluster } from '../cluster';
import { foreignCordonOn, gapsOf, lossesOf, slowToStop } from '../drain/costs';
import { type DeadEnd, deadEndsOf, firstOutage } from '../drain/forecast';
import { isOpen } from '../nodes';
import { workloadsOn } from '../pods';
import { parseDuration } from '../units';
import { hasCapksCordon } from './marks';
import type { Situation } from './situation';

// What draining this guest would mean, given the tenant's other guests.

/** The guests that other maintenances have closed, or have announced that they will. */
function guestsOut({ tenant, fleet, maintenance }: Situation): { name?: string; returnsByItself: boolean }[] {
  return (tenant ? activeMaintenancesIn(tenant, fleet) : [])
    .filter(
      ({ metadata, status }) =>
        metadata.uid !== maintenance.metadata.uid && status?.prior?.nodeUID && !status.prior.backAt,
    )
    .map(({ status }) => ({
      name: status?.guestNode,
      returnsByItself: status?.treatment?.action === 'Restart' || status?.treatment?.action === 'LiveMigrate',
    }));
}

function openGuests(situation: Situation, node: Node, cluster: TenantCluster): Node[] {
  const out = new Set(guestsOut(situation).map(({ name }) => name));
  return cluster.nodes.list().filter((other) => other !== node && isOpen(other) && !out.has(other.metadata.name));
}

/** An autoscaler adds a node only for pods that are Pending, so it has to be given the chance. */
function mayGrow({ tenant, fleet }: Situation): boolean {
  return fleet.nodePools
    .list()
    .filter(
      ({ metadata, spec }) =>
        metadata.namespace === tenant?.metadata.namespace && spec.clusterName === tenant?.metadata.name,
    )
    .some(({ spec, status }) => spec.autoScaling && (status?.replicas ?? 0) < spec.autoScaling.max);
}

export const expectsGuests = (situation: Situation): boolean =>
  mayGrow(situation) || guestsOut(situation).some(({ returnsByItself }) => returnsByItself);

function deadEndsAmong(others: Node[], { now }: Situation, node: Node, cluster: TenantCluster): DeadEnd[] {
  return deadEndsOf(node, others, { cluster, inTenant: true, closedAt: Infinity, now });
}

/** Why a drain would never end. Waiting helps if it would end with the guests that are on their way back. */
export function deadEnds(situation: Situation, node: Node, cluster: TenantCluster): DeadEnd[] {
  if (mayGrow(situation)) return [];
  const open = openGuests(situation, node, cluster);
  const found = deadEndsAmong(open, situation, node, cluster);
  const returning = guestsOut(situation)
    .filter(({ returnsByItself }) => returnsByItself)
    .flatMap(({ name = '' }) => cluster.nodes.get({ name }) ?? []);
  const passes =
    found.length > 0 &&
    returning.length > 0 &&
    deadEndsAmong([...open, ...returning], situation, node, cluster).length === 0;
  return found.map((one) => ({ ...one, obstacle: { ...one.obstacle, selfResolving: passes } }));
}

/** The name of a pod that shows why the guest is better left undrained, if the VM can migrate as it is. */
export function nowhereToDrainTo(situation: Situation): string | undefined {
  const { node, cluster } = situation;
  if (!node || !cluster) return undefined;
  const open = openGuests(situation, node, cluster);
  const pod = firstOutage(node, open, cluster) ?? deadEndsAmong(open, situation, node, cluster)[0]?.pod;
  return pod && `${pod.metadata.namespace}/${pod.metadata.name}`;
}

/** What draining the guest costs its workloads, even when all goes well. */
export function costsOfDraining(situation: Situation, node: Node, cluster: TenantCluster): Warning[] {
  const pods = workloadsOn(node.metadata.name, cluster);
  return [
    ...lossesOf(pods, cluster, true),
    ...gapsOf(pods, node, openGuests(situation, node, cluster), cluster),
    ...slowToStop(pods, parseDuration(situation.policy.drain.timeout) ?? 0),
    ...(hasCapksCordon(situation) ? [] : foreignCordonOn(node, true)),
  ];
}

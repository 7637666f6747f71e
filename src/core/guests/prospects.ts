import { keyOf } from '../../api/object';
import type { GuestStatus } from '../../api/ours/maintenance';
import type { NodePool } from '../../api/upstream/hypershift';
import type { Node } from '../../api/upstream/kubernetes';
import { type DeadEnd, deadEndsOf, firstOutage, lastReplicasOn, type Misfits, strandedBy } from '../drain/forecast';
import type { Circumstances } from '../drain/outlook';
import type { NodeSupply } from '../drain/startup';
import type { TenantCluster } from '../objects/cluster';
import { isOpen } from '../objects/nodes';
import { remembered } from '../placement/layout';
import { needsAPerson } from '../requests/findings';
import { hasBegunEvicting, hasCordoned } from '../requests/records';
import { activeMaintenancesIn } from '../tenants/budget';
import type { GuestSnapshot } from './snapshot';

// What draining this guest would mean, given the tenant's other guests.

interface GuestOut {
  name?: string;
  isEmptying: boolean;
  returnsByItself: boolean;
}

/** The guests that other maintenances have closed, or have announced that they will. */
export function guestsOut({ tenant, management, request }: GuestSnapshot): GuestOut[] {
  return (tenant ? activeMaintenancesIn(tenant, management) : [])
    .filter(
      ({ metadata, status }) => metadata.uid !== request?.metadata.uid && hasCordoned(status) && !status?.prior?.backAt,
    )
    .map(({ status }) => ({
      name: status?.guestNode,
      isEmptying: hasBegunEvicting(status ?? {}) || status?.phase !== 'Draining',
      returnsByItself:
        (status?.treatment?.action === 'Restart' || status?.treatment?.action === 'LiveMigrate') &&
        !status.blockers?.some(needsAPerson),
    }));
}

/** Those of finished maintenances too. */
const statusesInTenant = ({ tenant, management }: GuestSnapshot): GuestStatus[] =>
  management.guestMaintenances
    .list()
    .flatMap(({ status }) =>
      status?.tenant && tenant && keyOf(status.tenant) === keyOf(tenant.metadata) ? status : [],
    );

function openGuests(snapshot: GuestSnapshot, node: Node, cluster: TenantCluster): Node[] {
  const out = new Set(guestsOut(snapshot).map(({ name }) => name));
  return cluster.nodes.list().filter((other) => other !== node && isOpen(other) && !out.has(other.metadata.name));
}

/** Each snapshot has a view of its own on the tenant, so this holds nothing from one pass to the next. */
const rehearsals = new WeakMap<TenantCluster, Misfits>();

export const strandedOn = (snapshot: GuestSnapshot, node: Node, cluster: TenantCluster): Misfits =>
  remembered(rehearsals, cluster, () => strandedBy(node, openGuests(snapshot, node, cluster), cluster));

const poolsOf = ({ tenant, management }: GuestSnapshot): NodePool[] =>
  management.nodePools
    .list()
    .filter(
      ({ metadata, spec }) =>
        metadata.namespace === tenant?.metadata.namespace && spec.clusterName === tenant?.metadata.name,
    );

/** An autoscaler adds a node only for pods that are Pending, so it has to be given the chance. */
const mayAutoscale = (snapshot: GuestSnapshot): boolean =>
  poolsOf(snapshot).some(({ spec, status }) => spec.autoScaling && (status?.replicas ?? 0) < spec.autoScaling.max);

/** A pool has been asked for more nodes than have joined. */
export const isGrowing = (snapshot: GuestSnapshot): boolean =>
  poolsOf(snapshot).some(({ spec, status }) => (spec.replicas ?? 0) > (status?.replicas ?? Infinity)) &&
  guestsOut(snapshot).length === 0;

const expectsGuests = (snapshot: GuestSnapshot): boolean =>
  mayAutoscale(snapshot) || isGrowing(snapshot) || guestsOut(snapshot).some(({ returnsByItself }) => returnsByItself);

/** `backAt` is there only while a maintenance goes on after it has reopened its guest. */
function reopeningOf({ guestNode = '', prior, phaseTimes }: GuestStatus, cluster: TenantCluster): number {
  const node = cluster.nodes.get({ name: guestNode });
  if (!phaseTimes?.Draining || !node || !isOpen(node)) return 0;
  return Date.parse(prior?.backAt ?? phaseTimes.Succeeded ?? phaseTimes.Cancelled ?? '') || 0;
}

export function supplyOf(snapshot: GuestSnapshot, cluster: TenantCluster): NodeSupply {
  let latest: number | undefined;
  return {
    isExpected: expectsGuests(snapshot),
    reopenedAt: () => (latest ??= Math.max(0, ...statusesInTenant(snapshot).map((one) => reopeningOf(one, cluster)))),
  };
}

const beforeCordon = (snapshot: GuestSnapshot, open: Node[], cluster: TenantCluster): Circumstances => ({
  cluster,
  inTenant: true,
  closedAt: Infinity,
  draining: guestsOut(snapshot)
    .flatMap(({ name }) => name ?? [])
    .filter((name) => !open.some(({ metadata }) => metadata.name === name)),
  now: snapshot.now,
});

/** Why a drain must not begin: it would never end, or it would finish off a workload. */
export function deadEnds(snapshot: GuestSnapshot, node: Node, cluster: TenantCluster): DeadEnd[] {
  return [...unfinishable(snapshot, node, cluster), ...lastOfTheUnrecovered(snapshot, node, cluster)];
}

/** Waiting helps if a node is being added, or if the drain would end with the guests that are on their way back. */
function unfinishable(snapshot: GuestSnapshot, node: Node, cluster: TenantCluster): DeadEnd[] {
  if (mayAutoscale(snapshot)) return [];
  const among = (others: Node[], known?: () => Misfits): DeadEnd[] =>
    deadEndsOf(node, others, beforeCordon(snapshot, others, cluster), known);
  const open = openGuests(snapshot, node, cluster);
  const found = among(open, () => strandedOn(snapshot, node, cluster));
  if (found.length === 0) return [];
  const returning = guestsOut(snapshot)
    .filter(({ returnsByItself }) => returnsByItself)
    .flatMap(({ name = '' }) => cluster.nodes.get({ name }) ?? []);
  const selfResolving = isGrowing(snapshot) || (returning.length > 0 && among([...open, ...returning]).length === 0);
  return found.map((one) => ({ ...one, blocker: { ...one.blocker, selfResolving } }));
}

/** The wait for a workload's recovery has a timeout. That must not let one guest after another take it down to nothing. */
function lastOfTheUnrecovered(snapshot: GuestSnapshot, node: Node, cluster: TenantCluster): DeadEnd[] {
  const unrecovered = new Set(
    statusesInTenant(snapshot)
      .flatMap(({ warnings = [] }) => warnings)
      .flatMap(({ reason, object }) => (reason === 'WorkloadsNotRecovered' && object ? keyOf(object) : [])),
  );
  if (unrecovered.size === 0) return [];
  return lastReplicasOn(node, cluster).filter(({ blocker: { object } }) => object && unrecovered.has(keyOf(object)));
}

/** The name of a pod that shows why the guest is better left undrained, if the VM can migrate as it is. */
export function nowhereToDrainTo(snapshot: GuestSnapshot): string | undefined {
  const { node, cluster } = snapshot;
  if (!node || !cluster) return undefined;
  const open = openGuests(snapshot, node, cluster);
  const stranded = strandedOn(snapshot, node, cluster);
  const pod =
    firstOutage(stranded, cluster) ??
    deadEndsOf(node, open, beforeCordon(snapshot, open, cluster), () => stranded)[0]?.pod;
  return pod && keyOf(pod.metadata);
}

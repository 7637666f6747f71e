// What happens before the cordon when pods fit on no other guest, and policy says not to evict them.

import { isDeleting, keyOf } from '../../api/object';
import type { SpareObstacle } from '../../api/ours/reasons';
import { NODE_POOL_KEY, type NodePool } from '../../api/upstream/hypershift';
import type { Node, Pod } from '../../api/upstream/kubernetes';
import { familiesIn } from '../drain/families';
import type { Misfits } from '../drain/forecast';
import type { TenantCluster } from '../objects/cluster';
import { asOpen } from '../objects/cordon';
import { isOpen } from '../objects/nodes';
import { ignoresCordon, isPlatformPod, isUnmanaged, workloadsOn } from '../objects/pods';
import { claimsOnRoom, nextLauncher, openHosts, withoutRepeats } from '../placement/launchers';
import { findMisfits } from '../placement/misfits';
import { refusalsOn } from '../placement/refusals';
import { about, type Blocker, stuckOn, waitFor, warn } from '../requests/findings';
import { hasBegunEvicting, isActive } from '../requests/records';
import { combine, DONE } from '../requests/waits';
import { isSpare, machinesOf, spareOf, spareRefOf, vmRefOf } from '../spares/pool';
import { isHurried } from './force';
import { guestsOut, isGrowing, strandedOn } from './prospects';
import { type GuestProgress, type GuestSnapshot, type GuestWait, onGuest, theGuest } from './snapshot';

/** Kubernetes, the cloud controller, Cluster API and network plugins keep a new node closed with such taints. */
const STARTUP_TAINT = /^node\./;

/** One more node like this one. */
function twinOf(node: Node, labels: Record<string, string> = {}): Node {
  const name = `${node.metadata.name} twin`;
  const metadata = {
    ...node.metadata,
    name,
    labels: { ...node.metadata.labels, 'kubernetes.io/hostname': name, ...labels },
  };
  return asOpen({ ...node, metadata });
}

/**
 * The pods that lack nothing but another guest. The platform's count only if a whole workload would be down. On a spare
 * guest, so do those that would be lost with it.
 */
function homelessOn(snapshot: GuestSnapshot, node: Node, cluster: TenantCluster): Misfits {
  const stranded = strandedOn(snapshot, node, cluster);
  const familyOf = familiesIn(cluster);
  const twin = twinOf(node);
  const isForGood = snapshot.trigger === 'SpareRemoval';
  function counts(pod: Pod): boolean {
    if (refusalsOn(pod, twin, cluster).length > 0) return isForGood;
    return !isPlatformPod(pod) || Boolean(familyOf(pod)?.pods.every((one) => stranded.has(one)));
  }
  const bare = isForGood
    ? workloadsOn(node.metadata.name, cluster).filter((pod) => isUnmanaged(pod, cluster) && !isPlatformPod(pod))
    : [];
  return new Map([
    ...[...stranded].filter(([pod]) => !ignoresCordon(pod) && counts(pod)),
    ...bare.map((pod) => [pod, 'nothing would recreate it'] as const),
  ]);
}

export const awaitRoom = onGuest((snapshot, node, cluster) => {
  const choice = snapshot.policy.drain.whenPodsDoNotFit;
  if (choice === 'Evict' || hasBegunEvicting(snapshot.status) || isHurried(snapshot)) return DONE;
  const homeless = homelessOn(snapshot, node, cluster);
  if (homeless.size === 0) return DONE;

  // One that is only cordoned may be waiting for room too, and so for this one.
  const isOneReturning = guestsOut(snapshot).some(({ returnsByItself, isEmptying }) => returnsByItself && isEmptying);
  if (choice === 'AddGuest' && !isOneReturning) return addSpare([...homeless.keys()], snapshot, node, cluster);
  const report = isOneReturning || isGrowing(snapshot) ? waitFor : stuckOn;
  return { blockers: [...homeless].map(([pod, why]) => report('PodsDoNotFit', about('Pod', pod, true), why)) };
});

/** For a preview. A drain that waits for room goes on only with one more guest, so the rest is foreseen with one. */
export const givenRoom =
  (rest: GuestWait): GuestWait =>
  (snapshot) => {
    const { node, cluster } = snapshot;
    const room = awaitRoom(snapshot);
    if (room.isDone || !node || !cluster) return rest(snapshot);
    const nodes = { get: cluster.nodes.get.bind(cluster.nodes), list: () => [...cluster.nodes.list(), twinOf(node)] };
    const blockers = room.blockers?.filter(({ reason, selfResolving }) => reason !== 'SpareJoining' || !selfResolving);
    return combine({ ...room, blockers }, rest({ ...snapshot, cluster: { ...cluster, nodes } }));
  };

function addSpare(homeless: Pod[], snapshot: GuestSnapshot, node: Node, cluster: TenantCluster): GuestProgress {
  const { guest, management } = snapshot;
  const refuse = (obstacle: SpareObstacle): GuestProgress => ({
    blockers: [stuckOn('SpareUnavailable', theGuest(snapshot), obstacle)],
  });
  const pool = guest?.pool;
  if (pool?.spec.platform.type !== 'KubeVirt') return refuse('MixedPool');
  const ref = spareRefOf(pool);
  const spare = management.nodePools.get(ref);
  const twin = twinOf(node, { [NODE_POOL_KEY]: ref.name });
  if (homeless.some((pod) => refusalsOn(pod, twin, cluster).length > 0)) return refuse('BoundToPool');
  if (spare && (!isSpare(spare) || spare.spec.clusterName !== pool.spec.clusterName)) return refuse('NameTaken');
  if (spare && !isDeleting(spare) && (spare === pool || hasJoined(spare, cluster))) return refuse('SpareFull');
  if (!spare && !hostsHaveRoom(snapshot)) return refuse('NoRoomOnHosts');

  const subject = about('NodePool', ref);
  return {
    blockers: [spare ? whyNotJoined(spare, snapshot) : waitFor('SpareJoining', subject)],
    warnings: homeless.slice(0, 1).map((pod) => warn('SpareNeeded', subject, keyOf(pod.metadata))),
    steps: spare ? [] : [{ do: 'CreateSpare', spare: spareOf(pool) }],
  };
}

/** HyperShift labels a Node some time after it has registered. */
const hasJoined = (spare: NodePool, cluster: TenantCluster): boolean =>
  cluster.nodes
    .list()
    .filter((node) => node.metadata.labels?.[NODE_POOL_KEY] === spare.metadata.name && isOpen(node))
    .some((node) => !node.spec?.taints?.some(({ key }) => STARTUP_TAINT.test(key)));

/** The VMs that have to move come first. */
function hostsHaveRoom(snapshot: GuestSnapshot): boolean {
  const { vmi, host, hostIsClosed, management, exodus } = snapshot;
  const own = vmi && nextLauncher(vmi, 'Restart', management);
  if (!own) return true;
  const twin = { ...own, metadata: { ...own.metadata, uid: 'spare' }, spec: { ...own.spec, nodeName: undefined } };
  const claims = claimsOnRoom(management.unfinishedMaintenances().filter(isActive), management);
  const leavingFirst = exodus?.launchersBefore(vmi) ?? [];
  const pods = withoutRepeats([...claims, ...leavingFirst, ...(hostIsClosed ? [own] : []), twin]);
  const hosts = openHosts(snapshot).filter((one) => one !== host || !hostIsClosed);
  return !findMisfits(pods, hosts, management).has(twin);
}

function whyNotJoined(spare: NodePool, { tenant, management }: GuestSnapshot): Blocker {
  const subject = about('NodePool', spare);
  if (isDeleting(spare)) return waitFor('SpareJoining', subject, 'the last spare is still being removed');
  const [ref] = tenant ? machinesOf(spare, tenant, management).map(vmRefOf) : [];
  const [vm, vmi] = [ref && management.vms.get(ref), ref && management.vmis.get(ref)];
  if (vmi?.status?.conditions?.some(({ reason }) => reason === 'FailedCreate'))
    return stuckOn('SpareJoining', subject, "its VM's pod is refused; check the namespace's quota");
  const state = vm?.status?.printableStatus;
  if (state)
    return (/^(Err|CrashLoop|ImagePull)/.test(state) ? stuckOn : waitFor)(
      'SpareJoining',
      subject,
      `its VM is ${state}`,
    );
  const unmet = spare.status?.conditions?.find(({ type, status }) => /^Valid|^Ready$/.test(type) && status === 'False');
  return waitFor('SpareJoining', subject, unmet?.message);
}

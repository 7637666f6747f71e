import { setMaxListeners } from 'node:events';
import { onTestFinished } from 'vitest';
import { Machines } from '../../../../src/api/upstream/hypershift';
import { type Node, Nodes, type Pod, Pods } from '../../../../src/api/upstream/kubernetes';
import { VirtualMachineInstances } from '../../../../src/api/upstream/kubevirt';
import { NOTICE_ANNOTATION, POSTPONE_ANNOTATION, SURGED_LABEL } from '../../../../src/api/ours/labels';
import { GuestMaintenances, HostMaintenances } from '../../../../src/api/ours/maintenance';
import { NodePoolMoves } from '../../../../src/api/ours/pools';
import { hasCondition, isDeleting, type KubeObject, keyOf, type Resource } from '../../../../src/api/object';
import { Cache } from '../../../../src/kube/cache';
import type { Lab } from '../../support';
import { Diary } from './diary';
import { MIXED_TENANT } from './pools';
import { TENANTS } from './round';

/** What was seen in one round. */
export class Sightings {
  readonly startedAt = Date.now();
  readonly diary = new Diary();

  readonly operations = new Set<string>();
  readonly surges = new Set<string>();
  readonly spares = new Set<string>();
  /** The requests that reported NodeWithoutMachine. */
  readonly blockedByStrays = new Set<string>();
  /** The nodes of one tenant that were out at the same moment, and likewise the hosts that were cordoned. */
  readonly outTogether: string[][] = [];
  readonly closedTogether: string[][] = [];
  /** The host of each HostMaintenance, by its UID. */
  readonly turns = new Map<string, string>();
  /** By VM, the hosts that it left. */
  readonly hostsLeft = new Map<string, Set<string>>();
  /** The Ready pods that were told to stop. */
  readonly evictions: { tenant: string; pod: string; node: string; at: number }[] = [];
  /** The nodes that a move or Cluster API cordoned, and so drained. */
  readonly drainedForPools = new Set<string>();
  /** The VMs that were shut down for a restart. */
  readonly restarted = new Set<string>();
  /** The guests whose Machine CAPK declared failed. */
  readonly failedMachines = new Set<string>();
  /** By guest: a postponement that its notice confirmed, and when it was cordoned, or its work called off, after that. */
  readonly postponements = new Map<string, { until: number; cordonedAt?: number; calledOffAt?: number }>();

  /** `counted` has, by tenant, the nodes whose absence counts. */
  constructor(readonly counted: Record<string, string[]> = {}) {}
}

const isForMove = ({ metadata }: Node) => metadata.annotations?.[NOTICE_ANNOTATION]?.startsWith('NodePoolMove');

/** The server's own time, which a watch that is catching up does not change. */
const toldToStopAt = ({ metadata }: Pod) =>
  Date.parse(metadata.deletionTimestamp!) - (metadata.deletionGracePeriodSeconds ?? 0) * 1000;

/** Watches the clusters for itself. Resolves to the function that begins the sightings of the next round. */
export async function observe(lab: Lab, onStrayNode: (name: string) => void) {
  const watching = new AbortController();
  setMaxListeners(0, watching.signal);
  onTestFinished(() => watching.abort());
  let seen = new Sightings();

  async function watch<T extends KubeObject>(cluster: string, kind: Resource<T>) {
    const cache = new Cache(lab.guest(cluster), kind);
    await cache.start(watching.signal);
    cache.onChange((object, _previous, deleted) => seen.diary.follow(cluster, kind, object, deleted));
    return cache;
  }
  const [records, moves, turns, machines, instances, hosts] = await Promise.all([
    watch('management', GuestMaintenances),
    watch('management', NodePoolMoves),
    watch('management', HostMaintenances),
    watch('management', Machines),
    watch('management', VirtualMachineInstances),
    watch('management', Nodes),
  ]);

  records.onChange(({ metadata, spec, status }, previous) => {
    if (status?.phase === 'Moving' && status.treatment?.action === 'Restart')
      seen.restarted.add(spec.virtualMachineName);
    const postponement = seen.postponements.get(spec.virtualMachineName);
    if (postponement && previous?.status?.phase === 'Queued' && status?.phase === 'Cancelled')
      postponement.calledOffAt ??= Date.now();
    // An earlier round's record changes once more, as it is deleted.
    if (!status?.phaseTimes?.Draining || previous?.status?.phaseTimes?.Draining) return;
    seen.operations.add(metadata.uid);
    if (status.trigger === 'SpareRemoval') seen.spares.add(status.machine!.name);
  });
  for (const requests of [records, moves])
    requests.onChange(({ metadata, status }) => {
      const stray = status?.blockers?.find(({ reason }) => reason === 'NodeWithoutMachine')?.object;
      if (!stray) return;
      seen.blockedByStrays.add(metadata.uid);
      onStrayNode(stray.name);
    });
  turns.onChange(({ metadata, spec }, previous) => previous ?? seen.turns.set(metadata.uid, spec.nodeName));
  machines.onChange((machine, previous) => {
    const node = machine.status?.nodeRef?.name ?? '';
    if (isDeleting(machine)) seen.drainedForPools.add(node);
    if (machine.status?.phase === 'Failed' && previous?.status?.phase !== 'Failed') seen.failedMachines.add(node);
  });
  instances.onChange(({ metadata: { name, uid }, status }, previous, deleted) => {
    const host = previous?.status?.nodeName;
    if (host && (deleted || host !== status?.nodeName || uid !== previous.metadata.uid))
      seen.hostsLeft.set(name, (seen.hostsLeft.get(name) ?? new Set<string>()).add(host));
  });
  hosts.onChange(() => {
    const closed = hosts.list().filter(({ spec }) => spec?.unschedulable);
    // A cache that is catching up mixes old and new.
    if (hosts.healthy) seen.closedTogether.push(closed.map(({ metadata }) => metadata.name));
  });

  async function watchTenant(tenant: string) {
    const [nodes, pods] = await Promise.all([watch(tenant, Nodes), watch(tenant, Pods)]);
    // A move cordons its nodes before their turn, and keeps them cordoned after it until they are released.
    const isIdleInMove = (node: Node, name = node.metadata.name) =>
      isForMove(node) &&
      !machines.list().some((machine) => isDeleting(machine) && machine.status?.nodeRef?.name === name) &&
      !(pods.healthy && pods.list().some((pod) => pod.spec.nodeName === name && isDeleting(pod)));
    const isOut = (name: string) => {
      const node = nodes.get({ name });
      // A cloud controller deletes the Node of a stopped VM.
      return !node || !hasCondition(node, 'Ready') || (node.spec?.unschedulable && !isIdleInMove(node));
    };
    function noteOut() {
      // Where there is no cloud controller, a deleted node has left for good. One that joins may have the same name.
      if (tenant === MIXED_TENANT) seen.counted[tenant] = seen.counted[tenant]?.filter((name) => nodes.get({ name }));
      if (nodes.healthy) seen.outTogether.push((seen.counted[tenant] ?? []).filter(isOut));
    }

    nodes.onChange((node) => {
      const { name, annotations = {} } = node.metadata;
      noteOut();
      if (isForMove(node)) seen.drainedForPools.add(name);
      const asked = annotations[POSTPONE_ANNOTATION];
      if (asked && annotations[NOTICE_ANNOTATION]?.includes(`from ${asked} on`) && !seen.postponements.has(name))
        seen.postponements.set(name, { until: Date.parse(asked) });
      const postponement = seen.postponements.get(name);
      if (postponement && node.spec?.unschedulable) postponement.cordonedAt ??= Date.now();
    });
    pods.onChange((pod, previous) => {
      if (pod.metadata.labels?.[SURGED_LABEL]) seen.surges.add(pod.metadata.uid);
      if (!isDeleting(pod) || isDeleting(previous) || !hasCondition(previous, 'Ready')) return;
      seen.evictions.push({ tenant, pod: keyOf(pod.metadata), node: pod.spec.nodeName!, at: toldToStopAt(pod) });
      noteOut();
    });
  }
  await Promise.all(TENANTS.map(watchTenant));

  return (counted: Sightings['counted']) => (seen = new Sightings(counted));
}

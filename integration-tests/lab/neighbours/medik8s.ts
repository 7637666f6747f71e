import { type Lease, Leases, type Node, Nodes } from '../../../src/api/upstream/kubernetes';
import { isDeleting, ownerReferenceTo, type Ref } from '../../../src/api/object';
import { microNow, now } from '../conditions';
import { delayOf } from '../faults';
import { type NodeMaintenance, NodeMaintenances } from '../kinds';
import { Retries } from '../loop';
import type { World } from '../world';
import { Drainer, podsToDrain } from './drain';

export const LEASE_NAMESPACE = 'medik8s-leases';
const HOLDER = 'node-maintenance';
const FINALIZER = 'foregroundDeleteNodeMaintenance';
const EXCLUSION_LABEL = 'remediation.medik8s.io/exclude-from-remediation';
const TAINT = { key: 'medik8s.io/drain', effect: 'NoSchedule' };
const LEASE_MS = 3_600_000;
const MAX_LEASE_ERRORS = 3;

const isValid = ({ spec }: Lease): boolean =>
  Date.parse(spec?.renewTime ?? '') + (spec?.leaseDurationSeconds ?? 0) * 1000 > Date.now();

/** medik8s' node maintenance operator. */
export function startMedik8s(world: World): void {
  const cluster = world.management;
  const retries = new Retries();
  const drainer = new Drainer(cluster, 'system:serviceaccount:openshift-workload-availability:node-maintenance');
  const { client } = drainer;

  async function mark(node: Node, marked: boolean): Promise<Node> {
    const taints = node.spec?.taints ?? [];
    const tainted = taints.some(({ key }) => key === TAINT.key);
    const metadata = { labels: { [EXCLUSION_LABEL]: marked ? 'true' : null } };
    if (tainted === marked) return cluster.update(Nodes, node, { metadata }, client);
    const spec = { taints: marked ? [...taints, TAINT] : taints.filter(({ key }) => key !== TAINT.key) };
    const { resourceVersion } = node.metadata;
    return cluster.update(Nodes, node, { metadata: { ...metadata, resourceVersion }, spec }, client);
  }

  /** Opens the host, whoever else has cordoned it or excluded it from remediation. */
  async function release(node: Node | undefined, leaseRef: Ref, holder: string | undefined): Promise<void> {
    if (node) await drainer.setCordon(await mark(node, false), false);
    if (holder === HOLDER) await client.delete(Leases, leaseRef);
  }

  async function report(maintenance: NodeMaintenance, status: object): Promise<undefined> {
    await cluster.setStatus(NodeMaintenances, maintenance, status, client);
  }

  /** Progress is the share of the first pods that have gone, whoever removed them. */
  async function reportError(maintenance: NodeMaintenance, lastError: string, more: object = {}): Promise<void> {
    const pendingPods = await pendingOn(maintenance);
    const { evictionPods = 0 } = maintenance.status ?? {};
    const drainProgress = evictionPods && Math.trunc(((evictionPods - pendingPods.length) * 100) / evictionPods);
    await report(maintenance, { lastError, pendingPods, drainProgress, ...more });
  }

  async function pendingOn({ spec }: NodeMaintenance): Promise<string[]> {
    return (await podsToDrain(client, spec.nodeName)).map(({ metadata }) => metadata.name);
  }

  async function drain(maintenance: NodeMaintenance): Promise<number | undefined> {
    const { pending, waitMs } = await drainer.drain(maintenance.spec.nodeName, maintenance);
    if (!waitMs) {
      await report(maintenance, { phase: 'Succeeded', drainProgress: 100, pendingPods: null });
      return undefined;
    }
    // It says only that time ran out, never why an eviction was refused.
    const lastError = `error when evicting pods/"${pending[0]?.metadata.name}": global timeout reached`;
    if (pending.length > 0 && !drainer.isInRound(maintenance)) await reportError(maintenance, lastError);
    return waitMs;
  }

  async function pass(seen: NodeMaintenance): Promise<number | undefined> {
    if (drainer.isInRound(seen)) return drain(seen);
    const { nodeName } = seen.spec;
    const node = cluster.cache(Nodes).get({ name: nodeName });
    const leaseRef = { namespace: LEASE_NAMESPACE, name: `node-${nodeName}` };
    const lease = await client.find(Leases, leaseRef);
    const holder = lease && isValid(lease) ? lease.spec?.holderIdentity : undefined;

    if (isDeleting(seen)) {
      await release(node, leaseRef, holder);
      return void (await cluster.setFinalizer(NodeMaintenances, seen, FINALIZER, false, client));
    }

    const maintenance = await cluster.setFinalizer(NodeMaintenances, seen, FINALIZER, true, client);
    const { phase, drainProgress = 0, errorOnLeaseCount = 0 } = maintenance.status ?? {};
    // Nothing wakes it after that, so its Lease lapses while the host is still closed.
    if (phase === 'Succeeded') return;
    if (!node) return report(maintenance, { phase: 'Failed', lastError: `nodes "${nodeName}" not found` });
    if (!phase) {
      const pendingPods = await pendingOn(maintenance);
      return report(maintenance, { phase: 'Running', pendingPods, evictionPods: pendingPods.length });
    }
    if (errorOnLeaseCount > MAX_LEASE_ERRORS) {
      await release(node, leaseRef, holder);
      const lastError = `maintenance failed: lease could not be extended after ${errorOnLeaseCount} attempts`;
      // A new time brings another pass, which opens the host again.
      return report(maintenance, { phase: 'Failed', lastError, lastUpdate: now() });
    }
    if (holder && holder !== HOLDER) {
      // Any progress makes it believe that the Lease was once its own.
      const count = { errorOnLeaseCount: errorOnLeaseCount + Number(drainProgress > 0) };
      await reportError(maintenance, `can't update or invalidate the lease because it is held by ${holder}`, count);
      return retries.failed(maintenance);
    }

    retries.succeeded(maintenance);
    if (!holder) {
      const metadata = { ...leaseRef, ownerReferences: [ownerReferenceTo(Nodes, node)] };
      const leaseDurationSeconds = Math.ceil(Math.min(delayOf(maintenance, 'lease-lasts', LEASE_MS), LEASE_MS) / 1000);
      const spec = { holderIdentity: HOLDER, leaseDurationSeconds, renewTime: microNow() };
      await cluster.apply(Leases, { metadata, spec }, client);
    }
    await report(maintenance, { phase: 'Running', errorOnLeaseCount: null });
    await mark(node, true);
    return drain(maintenance);
  }

  world.onReset(() => drainer.abandonRounds());
  cluster.control('medik8s', NodeMaintenances, pass);
}

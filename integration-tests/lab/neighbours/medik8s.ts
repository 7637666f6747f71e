import { type Lease, Leases, type Node, Nodes } from '../../../src/api/kubernetes';
import { isDeleting, ownerReferenceTo } from '../../../src/api/object';
import type { Cluster } from '../cluster';
import { microNow } from '../conditions';
import { type NodeMaintenance, NodeMaintenances } from '../kinds';
import { Drainer } from './drain';

export const LEASE_NAMESPACE = 'medik8s-leases';
const HOLDER = 'node-maintenance';
const FINALIZER = 'foregroundDeleteNodeMaintenance';
const EXCLUSION_LABEL = 'remediation.medik8s.io/exclude-from-remediation';
const TAINT = { key: 'medik8s.io/drain', effect: 'NoSchedule' };
const LEASE_RETRY_MS = 1_000;

const isValid = ({ spec }: Lease): boolean =>
  Date.parse(spec?.renewTime ?? '') + (spec?.leaseDurationSeconds ?? 0) * 1000 > Date.now();

/** medik8s' node maintenance operator. */
export function startMedik8s(cluster: Cluster): void {
  const drainer = new Drainer(cluster, 'system:serviceaccount:openshift-workload-availability:node-maintenance');
  const { client } = drainer;

  async function mark(node: Node, marked: boolean): Promise<Node> {
    const taints = node.spec?.taints ?? [];
    if (taints.some(({ key }) => key === TAINT.key) === marked) return node;
    const metadata = {
      resourceVersion: node.metadata.resourceVersion,
      labels: { [EXCLUSION_LABEL]: marked ? 'true' : null },
    };
    const spec = { taints: marked ? [...taints, TAINT] : taints.filter(({ key }) => key !== TAINT.key) };
    return cluster.update(Nodes, node, { metadata, spec }, client);
  }

  async function pass(seen: NodeMaintenance): Promise<number | undefined> {
    const node = cluster.cache(Nodes).get({ name: seen.spec.nodeName });
    const ref = { namespace: LEASE_NAMESPACE, name: `node-${seen.spec.nodeName}` };
    const lease = await client.find(Leases, ref);
    const holder = lease && isValid(lease) ? lease.spec?.holderIdentity : undefined;

    if (isDeleting(seen)) {
      // Whoever else had cordoned the host.
      if (node) await drainer.setCordon(await mark(node, false), false);
      if (holder === HOLDER) await client.delete(Leases, ref);
      return void (await cluster.setFinalizer(NodeMaintenances, seen, FINALIZER, false, client));
    }

    const maintenance = await cluster.setFinalizer(NodeMaintenances, seen, FINALIZER, true, client);
    const report = async (status: object): Promise<undefined> =>
      void (await cluster.setStatus(NodeMaintenances, maintenance, status, client));
    if (maintenance.status?.phase === 'Succeeded') return;
    if (!node) return report({ phase: 'Failed', lastError: `nodes "${seen.spec.nodeName}" not found` });
    if (holder && holder !== HOLDER) {
      await report({
        phase: 'Running',
        lastError: `can't update or invalidate the lease because it is held by ${holder}`,
      });
      return LEASE_RETRY_MS;
    }
    if (!holder) {
      const renewTime = microNow();
      const metadata = { ...ref, ownerReferences: [ownerReferenceTo(Nodes, node)] };
      await cluster.apply(
        Leases,
        { metadata, spec: { holderIdentity: HOLDER, leaseDurationSeconds: 3600, renewTime } },
        client,
      );
    }

    const { pending, error, waitMs } = await drainer.round(await mark(node, true), maintenance);
    const done = { phase: 'Succeeded', drainProgress: 100, pendingPods: null, lastError: null };
    await report(waitMs ? { phase: 'Running', pendingPods: pending, lastError: error } : done);
    return waitMs || undefined;
  }

  cluster.control('medik8s', NodeMaintenances, pass);
}

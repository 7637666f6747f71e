import { setTimeout } from 'node:timers/promises';
import { expect } from 'vitest';
import { Agents, VIRTUAL_HOST_LABEL } from '../../../../src/api/upstream/agents';
import { NodePools } from '../../../../src/api/upstream/hypershift';
import { VirtualMachines } from '../../../../src/api/upstream/kubevirt';
import { HybridNodePools, NodePoolMoves } from '../../../../src/api/ours/pools';
import { inClusters, Pools, serverPool, vmPool } from '../../pools/support';
import type { Lab } from '../../support';
import { Worker } from '../../support/worker';
import { change, create, end, insist, persist, remove, type Turn } from './triggers';

export const MIXED_TENANT = 'tenant-c';
const VM_NAMESPACE = 'pool-vms';

class PoolWorker extends Worker {
  override readonly ref = { namespace: VM_NAMESPACE, name: this.name };
}

/** VMs for the Agent tenant, and servers for a KubeVirt one. */
export async function addPools(lab: Lab) {
  const pools = new Pools(lab);
  await pools.add(vmPool({ initialReplicas: 1 }, { cores: 2, memory: '8Gi' }));
  await pools.add(serverPool({ initialReplicas: 0, taints: [] }));
  await Promise.all([pools.hasReady('vms', 1), pools.hasReady('servers', 0)]);
}

export async function poolWorkers(lab: Lab): Promise<Worker[]> {
  const { status } = await lab.management.get(HybridNodePools, inClusters('vms'));
  return status.members.map(({ vm }) => new PoolWorker(lab.management, lab.guest(MIXED_TENANT), MIXED_TENANT, vm.name));
}

const sizeOf = async (lab: Lab, pool: string) =>
  (await persist(`the NodePool ${pool}`, () => lab.management.get(NodePools, inClusters(pool)))).spec.replicas;

const scale =
  (pool: string, most: number) =>
  async ({ lab }: Turn) => {
    const size = await sizeOf(lab, pool);
    await insist(`${pool} to be scaled`, () =>
      lab.patchPool(pool, { spec: { replicas: size < most ? size + 1 : most - 1 } }),
    );
  };

const move =
  ({ cancel = false, isHeld = false }) =>
  async (turn: Turn) => {
    const { lab, name, pauseMs, keepsRecord } = turn;
    const [from, to] = (await sizeOf(lab, 'metal')) > 1 ? ['metal', 'vms'] : ['vms', 'metal'];
    const sizes = () => Promise.all([sizeOf(lab, from), sizeOf(lab, to)]);
    const [source, target] = await sizes();
    const metadata = inClusters(name);
    const shows = (what: string, test: (status) => unknown) =>
      persist(`${name} ${what}`, async () => test((await lab.management.get(NodePoolMoves, metadata)).status));

    await create(lab, NodePoolMoves, { metadata, spec: { from, to, nodes: 1, ...(isHeld && { release: 'Manual' }) } });
    if (isHeld) await shows('to be held', ({ phase }) => phase === 'Held');
    if (isHeld || cancel) await setTimeout(pauseMs);
    if (isHeld) expect(await sizes(), `the sizes of ${from} and ${to} while held`).toEqual([source, target + 1]);
    if (cancel) await end(turn, NodePoolMoves, metadata);
    else if (isHeld) await change(lab, NodePoolMoves, metadata, { release: 'Immediately' });
    if (!cancel || keepsRecord) await shows('to end', ({ finishedAt }) => finishedAt);
    await remove(lab, NodePoolMoves, metadata);
    await persist(`${name} to go`, async () => !(await lab.management.find(NodePoolMoves, metadata)));

    const [moved, grown] = [
      [source - 1, target + 1],
      [source, target + 1],
    ];
    const outcomes = !cancel ? [moved] : isHeld ? [grown] : [moved, grown, [source, target]];
    expect(outcomes, `the sizes of ${from} and ${to}`).toContainEqual(await sizes());
  };

/** Each adds or removes nodes, in whichever direction keeps the pools small. */
export const POOL_TRIGGERS = {
  scaleVMs: scale('vms', 2),
  scaleServers: scale('servers', 1),
  move: move({}),
  cancelledMove: move({ cancel: true }),
} satisfies Record<string, (turn: Turn) => Promise<unknown>>;

export const HELD_MOVES = {
  releasedMove: move({ isHeld: true }),
  revertedMove: move({ isHeld: true, cancel: true }),
};

/** Every pool has its size, with one VM and one Agent for each node of VMs. */
export async function poolUnrest(lab: Lab) {
  const { management } = lab;
  const pools = new Pools(lab);
  const restless: string[] = [];
  for (const name of ['metal', 'vms', 'servers']) {
    const { spec, status } = await pools.nodePool(name);
    const hybrid = await management.find(HybridNodePools, inClusters(name));
    const counts = [status?.replicas, (await pools.machinesOf(name)).length];
    if (hybrid) counts.push(hybrid.status?.readyMembers, hybrid.status?.members?.length);
    if (hybrid?.spec.kubeVirt) {
      counts.push((await management.list(VirtualMachines, { namespace: VM_NAMESPACE })).length);
      counts.push((await management.list(Agents, { labelSelector: `${VIRTUAL_HOST_LABEL}=true` })).length);
    }
    if (counts.some((count) => count !== spec.replicas)) restless.push(`${name} (${counts} of ${spec.replicas})`);
  }
  return [...restless, ...(await pools.leftovers())];
}

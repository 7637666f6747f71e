import { VirtualMachines } from '../../src/api/upstream/kubevirt';
import { hasCondition, type Ref } from '../../src/api/object';
import { HybridNodePools } from '../../src/api/ours/pools';
import { faultOf } from '../lab/faults';
import { faultAnnotations } from '../lab/fixture/workloads';
import { until } from '../lab/wait';
import { type Bench, soon } from './bench';
import { maintainByHand } from './by-hand';
import { maintainHost } from './requests';
import { comparison, type Result } from './results';

const HOST = 'host-1';

/** The lab's delays: pods stop, volumes detach, the old launcher goes, the new one starts, the guest boots. */
export const RESTART_SECONDS = 0.5 + 0.2 + 0.5 + 1 + 1;
/**
 * The first guest's web pod can only go to a guest that has yet to be drained. That one's second web pod then waits
 * for its budget (1 s) and stops (0.5 s), while the rest have long stopped and detached.
 */
const BUDGET_SECONDS = 1 + 0.5 - (0.5 + 0.2);
/** The slowest tenant restarts its three VMs in turn. */
const CRITICAL_PATH_SECONDS = 3 * RESTART_SECONDS + BUDGET_SECONDS;

/** Gives tenant-c three VMs too, and puts all nine on one host. */
async function gather(bench: Bench): Promise<Ref[]> {
  const { management } = bench;
  const metadata = { namespace: 'clusters', name: 'vms' };
  const kubeVirt = { namespace: 'pool-vms', network: 'pool-vms/machine-net', cores: 2, memory: '8Gi' };
  await management.create(HybridNodePools, {
    metadata,
    spec: { clusterName: 'tenant-c', provider: 'KubeVirt', initialReplicas: 3, kubeVirt },
  });
  await until('the pool', async () => hasCondition(await management.get(HybridNodePools, metadata), 'Ready'), {
    intervalMs: 500,
  });

  const vms = await bench.watch('management', VirtualMachines);
  const refs = vms.list().map(({ metadata: { namespace, name } }) => ({ namespace, name }));
  for (const ref of refs) {
    vms.absorb(
      await management.patch(VirtualMachines, ref, { metadata: { annotations: faultAnnotations({ place: HOST }) } }),
    );
  }
  await soon('the VMs to be placed', () => vms.list().every((vm) => faultOf(vm, 'place') === undefined));
  return refs;
}

export async function fullHost(bench: Bench): Promise<Result[]> {
  const { ours, script } = await bench.alternate({
    ours: () => gather(bench).then(() => maintainHost(bench, HOST)),
    script: async () => maintainByHand(bench, HOST, await gather(bench)),
  });
  const name = 'Host with 9 VMs of 3 tenants';
  return [
    comparison(name, ours, 'a kubectl script', script, undefined),
    comparison(name, ours, 'the critical path', [CRITICAL_PATH_SECONDS], 1.2),
  ];
}

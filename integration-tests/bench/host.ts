import { type Node, Nodes } from '../../src/api/kubernetes';
import { lifecyclePath, VirtualMachineInstances, VirtualMachines } from '../../src/api/kubevirt';
import { MaintenancePolicies } from '../../src/api/maintenance';
import { hasCondition, type Ref } from '../../src/api/object';
import { HybridNodePools } from '../../src/api/pools';
import { faultOf } from '../lab/faults';
import { faultAnnotations } from '../lab/fixture/workloads';
import { until } from '../lab/wait';
import { type Bench, seconds, soon } from './bench';
import { DRAIN_FLAGS, maintainHost } from './requests';
import { comparison, type Result } from './results';

const HOST = 'host-1';
const TENANTS = ['tenant-a', 'tenant-b', 'tenant-c'];
/** Three restarts in turn: pods stop 0.5 s, detach 0.2 s, shutdown 0.3 s, launcher 1 s, boot 1 s. */
const CRITICAL_PATH_SECONDS = 9;

const tenantOf = ({ namespace = '' }: Ref): string =>
  namespace === 'pool-vms' ? 'tenant-c' : namespace.replace('clusters-', '');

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

/** What an administrator would script, with `kubectl wait` replaced by a watch that costs nothing. */
async function byHand(bench: Bench, vms: Ref[]): Promise<number> {
  for (const name of TENANTS) {
    await bench.management.create(MaintenancePolicies, {
      metadata: { namespace: 'clusters', name },
      spec: { protection: 'Disabled' },
    });
  }
  const vmis = await bench.watch('management', VirtualMachineInstances);
  const guests = new Map(
    await Promise.all(TENANTS.map(async (name) => [name, await bench.watch(name, Nodes)] as const)),
  );

  return seconds(async () => {
    await bench.kubectl('management', 'cordon', HOST);
    for (const vm of vms) {
      const tenant = tenantOf(vm);
      const node = (): Node | undefined => guests.get(tenant)?.get({ name: vm.name });
      const bootID = node()?.status?.nodeInfo?.bootID;
      const migrates = tenant !== 'tenant-a' && hasCondition(vmis.get(vm), 'LiveMigratable');

      await bench.kubectl(tenant, 'drain', vm.name, ...DRAIN_FLAGS);
      await bench.management.request('PUT', lifecyclePath(vm, migrates ? 'migrate' : 'restart'), {});
      await soon(
        `${vm.name} to move`,
        () => vmis.get(vm)?.status?.phase === 'Running' && vmis.get(vm)?.status?.nodeName !== HOST,
      );
      await soon(
        `${vm.name} to be back`,
        () => hasCondition(node(), 'Ready') && (migrates || node()?.status?.nodeInfo?.bootID !== bootID),
      );
      await bench.kubectl(tenant, 'uncordon', vm.name);
    }
    await bench.kubectl('management', 'drain', HOST, ...DRAIN_FLAGS);
  });
}

export async function fullHost(bench: Bench): Promise<Result[]> {
  const ours = await bench.repeat(() => gather(bench).then(() => maintainHost(bench, HOST)));
  const theirs = await bench.repeat(async () => byHand(bench, await gather(bench)));
  const name = 'Host with 9 VMs of 3 tenants';
  return [
    comparison(name, ours, 'a kubectl script', theirs, 0.25),
    comparison(name, ours, 'the critical path', [CRITICAL_PATH_SECONDS], 1.2),
  ];
}

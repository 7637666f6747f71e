import { Machines } from '../../src/api/hypershift';
import { type Node, Nodes, Pods } from '../../src/api/kubernetes';
import { lifecyclePath, VirtualMachineInstances } from '../../src/api/kubevirt';
import { MaintenancePolicies } from '../../src/api/maintenance';
import { hasCondition, type Ref } from '../../src/api/object';
import { type Bench, seconds, soon } from './bench';
import { DRAIN_FLAGS } from './requests';

const TENANTS = ['tenant-a', 'tenant-b', 'tenant-c'];
const NO_REPAIR = 'cluster.x-k8s.io/skip-remediation';
const NO_SCALE_DOWN = 'cluster-autoscaler.kubernetes.io/scale-down-disabled';
const NO_TRAFFIC = 'node.kubernetes.io/exclude-from-external-load-balancers';

const tenantOf = ({ namespace = '' }: Ref): string =>
  namespace === 'pool-vms' ? 'tenant-c' : namespace.replace('clusters-', '');

/**
 * Seconds for a script that takes the controller's steps with kubectl, VM by VM. It is given the best of it: where a
 * script would poll, it has a watch that was opened beforehand.
 */
export async function maintainByHand(bench: Bench, host: string, vms: Ref[]): Promise<number> {
  for (const name of TENANTS) {
    const metadata = { namespace: 'clusters', name };
    await bench.management.create(MaintenancePolicies, { metadata, spec: { protection: 'Disabled' } });
  }
  const moves: (() => Promise<void>)[] = [];
  for (const vm of vms) moves.push(await prepareMove(bench, host, vm));

  return seconds(async () => {
    await bench.kubectl('management', 'cordon', host);
    for (const move of moves) await move();
    await bench.kubectl('management', 'drain', host, ...DRAIN_FLAGS);
  });
}

async function prepareMove(bench: Bench, host: string, vm: Ref): Promise<() => Promise<void>> {
  const { namespace, name } = vm;
  const tenant = tenantOf(vm);
  const fieldSelector = `metadata.name=${name}`;
  const vmis = await bench.watch('management', VirtualMachineInstances, { namespace, fieldSelector });
  const nodes = await bench.watch(tenant, Nodes, { fieldSelector });
  const pods = await bench.watch(tenant, Pods);
  const machines = await bench.management.list(Machines, { namespace: `clusters-${tenant}` });
  const machine = machines.find(({ status }) => status?.nodeRef?.name === name)?.metadata.name;

  const node = (): Node | undefined => nodes.get({ name });
  const bootID = node()?.status?.nodeInfo?.bootID;
  const migrates = tenant !== 'tenant-a' && hasCondition(vmis.get(vm), 'LiveMigratable');
  // kubectl sets a key with the suffix "=true", and removes it with "-".
  async function mark(suffix: string): Promise<void> {
    const target = `machines.cluster.x-k8s.io/${machine}`;
    await bench.kubectl('management', 'annotate', `--namespace=clusters-${tenant}`, target, NO_REPAIR + suffix);
    await bench.kubectl(tenant, 'annotate', 'node', name, NO_SCALE_DOWN + suffix);
    await bench.kubectl(tenant, 'label', 'node', name, NO_TRAFFIC + suffix);
  }

  return async () => {
    await mark('=true');
    await bench.kubectl(tenant, 'drain', name, ...DRAIN_FLAGS);
    await soon(`${name}'s volumes to detach`, () => !node()?.status?.volumesAttached?.length);
    await bench.management.request('PUT', lifecyclePath(vm, migrates ? 'migrate' : 'restart'), {});
    await soon(
      `${name} to move`,
      () => vmis.get(vm)?.status?.phase === 'Running' && vmis.get(vm)?.status?.nodeName !== host,
    );
    await soon(
      `${name} to be back`,
      () => hasCondition(node(), 'Ready') && (migrates || node()?.status?.nodeInfo?.bootID !== bootID),
    );
    await bench.kubectl(tenant, 'uncordon', name);
    await mark('-');
    await soon(`${name}'s workloads`, () => pods.list().every((pod) => hasCondition(pod, 'Ready')));
  };
}

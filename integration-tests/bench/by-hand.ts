import { Machines } from '../../src/api/upstream/hypershift';
import { Nodes, Pods } from '../../src/api/upstream/kubernetes';
import { lifecyclePath, VirtualMachineInstances } from '../../src/api/upstream/kubevirt';
import { MaintenancePolicies } from '../../src/api/ours/maintenance';
import { hasCondition, type KubeObject, type Ref, type Resource } from '../../src/api/object';
import type { Selection } from '../../src/kube/client';
import { hostName } from '../lab/fixture/size';
import { isFinished } from '../lab/kubelet/pod-state';
import { type Bench, seconds, soon } from './bench';
import { DRAIN_FLAGS } from './requests';

const TENANTS = ['tenant-a', 'tenant-b', 'tenant-c'];
const NO_REPAIR = 'cluster.x-k8s.io/skip-remediation';
const NO_SCALE_DOWN = 'cluster-autoscaler.kubernetes.io/scale-down-disabled';
const NO_TRAFFIC = 'node.kubernetes.io/exclude-from-external-load-balancers';

const tenantOf = ({ namespace = '' }: Ref): string =>
  namespace === 'pool-vms' ? 'tenant-c' : namespace.replace('clusters-', '');

/** One `kubectl get`, to be repeated. A real script would sleep between its tries, and this one does not. */
function looking<T extends KubeObject>(
  bench: Bench,
  cluster: string,
  { plural }: Resource<T>,
  { namespace, fieldSelector = '' }: Selection = {},
): () => Promise<T[]> {
  const scope = [namespace ? `--namespace=${namespace}` : '--all-namespaces', `--field-selector=${fieldSelector}`];
  return async () => JSON.parse(await bench.kubectl(cluster, 'get', plural, ...scope, '--output=json')).items;
}

async function switchOffGates(bench: Bench): Promise<void> {
  for (const name of TENANTS) {
    const metadata = { namespace: 'clusters', name };
    await bench.management.create(MaintenancePolicies, { metadata, spec: { protection: 'Disabled' } });
  }
}

/** Seconds for a script that takes the controller's steps with kubectl, VM by VM. */
export async function maintainByHand(bench: Bench, host: string, vms: Ref[]): Promise<number> {
  await switchOffGates(bench);
  const moves: (() => Promise<void>)[] = [];
  for (const vm of vms) moves.push(await prepareMoveByHand(bench, host, vm));

  return seconds(async () => {
    await bench.kubectl('management', 'cordon', host);
    for (const move of moves) await move();
    await bench.kubectl('management', 'drain', host, ...DRAIN_FLAGS);
  });
}

/** The same script for each host in turn. Resolves to its seconds, without those for looking up what it needs. */
export async function patchByHand(bench: Bench, hosts: number): Promise<number> {
  await switchOffGates(bench);
  let total = 0;
  for (const host of Array.from({ length: hosts }, (_, index) => hostName(index))) {
    total += await seconds(() => bench.kubectl('management', 'cordon', host));
    const vmis = await bench.management.list(VirtualMachineInstances);
    for (const { metadata } of vmis.filter(({ status }) => status?.nodeName === host))
      total += await seconds(await prepareMoveByHand(bench, host, metadata));
    total += await seconds(() => bench.kubectl('management', 'uncordon', host));
  }
  return total;
}

async function prepareMoveByHand(bench: Bench, host: string, vm: Ref): Promise<() => Promise<void>> {
  const { namespace, name } = vm;
  const tenant = tenantOf(vm);
  const fieldSelector = `metadata.name=${name}`;
  const vmis = looking(bench, 'management', VirtualMachineInstances, { namespace, fieldSelector });
  const nodes = looking(bench, tenant, Nodes, { fieldSelector });
  const pods = looking(bench, tenant, Pods);
  const machines = await bench.management.list(Machines, { namespace: `clusters-${tenant}` });
  const machine = machines.find(({ status }) => status?.nodeRef?.name === name)?.metadata.name;

  const bootID = (await nodes())[0]?.status?.nodeInfo?.bootID;
  const migrates = tenant !== 'tenant-a' && hasCondition((await vmis())[0], 'LiveMigratable');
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
    await soon(`${name}'s volumes to detach`, async () => !(await nodes())[0]?.status?.volumesAttached?.length);
    await bench.management.request('PUT', lifecyclePath(vm, migrates ? 'migrate' : 'restart'), {});
    await soon(`${name} to move`, async () =>
      (await vmis()).some(({ status }) => status?.phase === 'Running' && status.nodeName !== host),
    );
    await soon(`${name} to be back`, async () =>
      (await nodes()).some(
        (node) => hasCondition(node, 'Ready') && (migrates || node.status?.nodeInfo?.bootID !== bootID),
      ),
    );
    await bench.kubectl(tenant, 'uncordon', name);
    await mark('-');
    await soon(`${name}'s workloads`, async () =>
      (await pods()).every((pod) => hasCondition(pod, 'Ready') || isFinished(pod)),
    );
  };
}

import { isDeepStrictEqual } from 'node:util';
import { AgentClusters, AgentMachines } from '../../../src/api/upstream/agents';
import { HostedClusters, Machines, NetworkConfigs, NodePools } from '../../../src/api/upstream/hypershift';
import { Namespaces, Nodes, type Pod, PodDisruptionBudgets, Pods } from '../../../src/api/upstream/kubernetes';
import { MIGRATION_JOB_LABEL } from '../../../src/api/upstream/kubevirt';
import { DRAIN_CONDITION, GROUP } from '../../../src/api/ours/labels';
import { controllerOf, hasCondition, isDeleting, type KubeObject, keyOf } from '../../../src/api/object';
import { ignoring } from '../../../src/kube/errors';
import { type Cluster, identityOf } from '../cluster';
import { FAULT_PREFIX } from '../faults';
import { hostHardware } from '../fixture/management';
import { isPlatformPod } from '../fixture/platform';
import { homeOf } from '../fixture/size';
import { createTenant, platformOf, SAMPLES_NAMESPACE, TENANTS_NAMESPACE } from '../fixture/tenants';
import { HOOK_PREFIX, NO_DRAIN_ANNOTATION } from '../hypershift/machines';
import { DELETE_MACHINE_ANNOTATION, serialOf } from '../hypershift/node-pools';
import type { TenantDoor } from '../hypershift/tenant-door';
import { KubevirtMachines } from '../kinds';
import { addressesOf, internalAddressOf, type Kubelets } from '../kubelet/kubelets';
import { isFinished } from '../kubelet/pod-state';
import { isHotplugPod } from '../kubevirt/hotplug';
import { type InstanceController, specFor } from '../kubevirt/instances';
import { instanceOf, Instances, Migrations, VIRT_HANDLER, type Vm, Vms } from '../kubevirt/types';
import { PRODUCT_NAMESPACE } from '../product/chart';
import type { Tenant, World } from '../world';

// Each of these works toward the fixture, and names what was not yet as it should be.

const without = (object: KubeObject, isUnwanted: (key: string) => boolean): Record<string, null> =>
  Object.fromEntries(
    Object.keys(object.metadata.annotations ?? {})
      .filter(isUnwanted)
      .map((key) => [key, null]),
  );

async function removeAtOnce({ client }: Cluster, pod: Pod): Promise<void> {
  const { finalizers } = pod.metadata;
  if (finalizers) await client.patch(Pods, pod.metadata, { metadata: { finalizers: null } }).catch(ignoring(404));
  await client.delete(Pods, identityOf(pod), { gracePeriodSeconds: 0 });
}

export async function correctHosts({ management, hosts, size }: World): Promise<string[]> {
  const missing = hostHardware(size).filter(({ name }) => !management.cache(Nodes).get({ name }));
  for (const hardware of missing) {
    if (hosts.workingBoot(hardware.name)) hosts.powerOff(hardware.name);
    hosts.powerOn(hardware);
  }
  for (const network of management.cache(NetworkConfigs).list()) {
    if (network.status?.networkType === network.spec?.networkType) continue;
    await management.client.patch(NetworkConfigs, network.metadata, { status: network.spec });
  }
  return missing.map(({ name }) => `host ${name}`);
}

export async function correctTenant(management: Cluster, door: TenantDoor): Promise<string[]> {
  const { name, namespace } = door.tenant;
  const hosted = await management.lookUp(HostedClusters, { namespace: TENANTS_NAMESPACE, name });
  if (hosted && !isDeleting(hosted)) return [];
  if (!hosted && !isDeleting(await management.client.find(Namespaces, { name: namespace })))
    await createTenant(management, door);
  return [`tenant ${name}`];
}

export async function correctMachines({ management, size }: World): Promise<string[]> {
  const off: string[] = [];
  for (const machine of management.cache(Machines).list()) {
    const { namespace } = machine.metadata;
    if (machine.spec.infrastructureRef.kind !== KubevirtMachines.kind) continue;
    const infrastructure = management
      .cache(KubevirtMachines)
      .get({ namespace, name: machine.spec.infrastructureRef.name ?? '' });
    const surplus = serialOf(machine) > size.workers;
    if (!surplus && !isDeleting(machine) && !machine.status?.failureReason && !infrastructure?.status?.failureReason)
      continue;

    off.push(`Machine ${keyOf(machine.metadata)}`);
    const forgiven = { failureReason: null, failureMessage: null };
    if (infrastructure) await management.setStatus(KubevirtMachines, infrastructure, forgiven);
    await management.setStatus(Machines, machine, forgiven);
    const annotations = without(machine, (key) => key.startsWith(HOOK_PREFIX) || key === DELETE_MACHINE_ANNOTATION);
    // A pod that tolerates the cordon can keep Cluster API's drain from ever ending.
    const undrained = isDeleting(machine) && { [NO_DRAIN_ANNOTATION]: '' };
    await management.update(Machines, machine, { metadata: { annotations: { ...annotations, ...undrained } } });
    if (surplus && !isDeleting(machine))
      await management.client.delete(Machines, { namespace, name: machine.metadata.name });
  }
  return off;
}

async function correctWorker(world: World, instances: InstanceController, vm: Vm): Promise<boolean> {
  const { management, hypervisor, guests } = world;
  const vmi = management.cache(Instances).get(vm.metadata);
  const domain = hypervisor.get(vm.metadata);
  await management.setStatus(Vms, vm, { stateChangeRequests: null });
  if (!vmi || !domain || !hasCondition(vmi, 'Ready')) {
    // One that cannot be scheduled starts over, from its restored template.
    const misfit = vmi && !domain && !isDeepStrictEqual(vmi.spec, specFor(vm));
    if (misfit) await management.client.delete(Instances, identityOf(vmi));
    return false;
  }

  // Moving a VM whose migration is handing over would leave that migration's source pod running for good.
  const migrations = management.cache(Migrations).list();
  if (migrations.some((migration) => keyOf(instanceOf(migration)) === keyOf(vm.metadata))) return false;

  const annotations = without(vmi, (key) => key.startsWith(FAULT_PREFIX) || key.startsWith(GROUP));
  const patch = { metadata: { annotations }, status: { evacuationNodeName: null } };
  if ((await management.update(Instances, vmi, patch, management.as(VIRT_HANDLER))) !== vmi) return false;

  const tenant = world.tenants.findIndex(({ namespace }) => namespace === vm.metadata.namespace);
  const home = serialOf(vm) <= world.size.workers ? homeOf(world.size, tenant, serialOf(vm) - 1) : domain.host;
  // A migration's target pod keeps selectors that the VM does not have.
  const migrated = management.cache(Pods).get(domain.launcher)?.metadata.labels?.[MIGRATION_JOB_LABEL];
  if (domain.host !== home || migrated || !isDeepStrictEqual(vmi.spec, specFor(vm))) {
    if (world.hosts.workingBoot(home)) await instances.place(vm, vmi, domain, home);
    return false;
  }

  const guest = guests.inside(vm.metadata);
  const node = guest?.tenant.cluster.cache(Nodes).get(guest);
  // A kubelet whose Node was deleted under it registers again only after a boot.
  if (guest && !node && guest.tenant.kubelets.workingBoot(guest.name)) {
    guest.tenant.kubelets.powerOff(guest.name);
    await hypervisor.announce(domain, 'started');
  }
  const address = internalAddressOf(node);
  if (guest && node && address !== domain.address) {
    await guest.tenant.cluster.setStatus(Nodes, node, { addresses: addressesOf(guest.name, domain.address) });
  }
  return address === domain.address && vm.status?.printableStatus === 'Running' && hasCondition(vm, 'LiveMigratable');
}

export async function correctVms(world: World, instances: InstanceController): Promise<string[]> {
  const { management, hypervisor } = world;
  const off = management
    .cache(Vms)
    .list()
    .map(async (vm) => {
      const domain = hypervisor.get(vm.metadata);
      // No gate holds a VM that has crashed.
      if (isDeleting(vm) && domain) await instances.destroy(domain);
      const fine =
        !isDeleting(vm) &&
        (!management.cache(KubevirtMachines).get(vm.metadata) || (await correctWorker(world, instances, vm)));
      return fine ? [] : [`VirtualMachine ${keyOf(vm.metadata)}`];
    });
  return (await Promise.all(off)).flat();
}

export async function correctPods({ cluster }: Kubelets): Promise<string[]> {
  const isLeftOver = (pod: Pod): boolean => {
    if (pod.metadata.namespace === PRODUCT_NAMESPACE && !isFinished(pod)) return false;
    if (controllerOf(pod)?.kind === Instances.kind) return isFinished(pod);
    if (isHotplugPod(pod)) return false;
    const steered = Object.keys(pod.metadata.annotations ?? {}).some((key) => key.startsWith(FAULT_PREFIX));
    const { nodeName } = pod.spec;
    const orphaned = nodeName !== undefined && !cluster.cache(Nodes).get({ name: nodeName });
    // Any other controller is a scenario's invention, which nothing would collect.
    const isWorkloads = /^(apps|batch)\//.test(controllerOf(pod)?.apiVersion ?? '');
    return !isWorkloads || isDeleting(pod) || isFinished(pod) || steered || orphaned;
  };
  const leftOver = cluster.cache(Pods).list().filter(isLeftOver);
  await Promise.all(leftOver.map((pod) => removeAtOnce(cluster, pod)));
  return leftOver.map(({ metadata }) => `Pod ${keyOf(metadata)} in ${cluster.name}`);
}

export const unreadyPods = ({ cluster }: Kubelets): string[] =>
  cluster
    .cache(Pods)
    .list()
    .filter((pod) => !hasCondition(pod, 'Ready'))
    .map(({ metadata }) => `Pod ${keyOf(metadata)} in ${cluster.name}`);

/** No kubelet removes a condition that another has set. */
export async function correctNodeConditions({ cluster }: Kubelets): Promise<string[]> {
  const marked = cluster
    .cache(Nodes)
    .list()
    .filter(({ status }) => status?.conditions?.some(({ type }) => type === DRAIN_CONDITION));
  for (const node of marked) {
    const conditions = node.status?.conditions?.filter(({ type }) => type !== DRAIN_CONDITION);
    const metadata = { resourceVersion: node.metadata.resourceVersion };
    await cluster.update(Nodes, node, { metadata, status: { conditions } }, cluster.client, 'status');
  }
  return marked.map(({ metadata }) => `the conditions of Node ${metadata.name} in ${cluster.name}`);
}

export function unreadyNodes({ cluster }: Kubelets): string[] {
  return cluster
    .cache(Nodes)
    .list()
    .filter((node) => !hasCondition(node, 'Ready') || node.spec?.unschedulable || node.spec?.taints?.length)
    .map(({ metadata }) => `Node ${metadata.name} in ${cluster.name}`);
}

/** The provider lets an AgentMachine idle if it came before its AgentCluster, as it can when a tenant is created again. */
export async function wakeAgentMachines({ management }: World): Promise<string[]> {
  const isReadyIn = (namespace?: string): boolean =>
    management
      .cache(AgentClusters)
      .list()
      .some(({ metadata, status }) => metadata.namespace === namespace && status?.ready);
  const idle = management
    .cache(AgentMachines)
    .list()
    .filter(({ metadata, status }) => !status?.agentRef && isReadyIn(metadata.namespace));
  const metadata = { annotations: { [`${FAULT_PREFIX}woken`]: 'true' } };
  for (const agentMachine of idle) await management.update(AgentMachines, agentMachine, { metadata });
  return idle.map(({ metadata }) => `AgentMachine ${keyOf(metadata)}`);
}

export const unreadyPools = ({ management }: World): string[] =>
  management
    .cache(NodePools)
    .list()
    .filter(({ spec, status }) => status?.replicas !== spec.replicas || !hasCondition({ status }, 'Ready'))
    .map(({ metadata }) => `NodePool ${metadata.name}`);

/** Every guest starts with its share of the samples, so that no scenario drains an empty node by chance. */
export async function spreadSamples({ cluster, kubelets, name, workers }: Tenant): Promise<string[]> {
  const nodes = cluster.cache(Nodes).list();
  const off: string[] = [];
  for (const app of ['web', 'db', 'logs']) {
    const shares = nodes.map(({ metadata }) =>
      kubelets
        .podsOn(metadata.name)
        .filter((pod) => pod.metadata.namespace === SAMPLES_NAMESPACE && pod.metadata.labels?.app === app),
    );
    const pods = shares.flat();
    const complete = pods.length === (app === 'logs' ? nodes.length : workers);
    const surplus = shares.flatMap((share) => share.slice(Math.ceil(pods.length / nodes.length)));
    if (complete) await Promise.all(surplus.map((pod) => removeAtOnce(cluster, pod)));
    if (!complete || surplus.length > 0) off.push(`${app} in ${name}`);
  }
  const budgets = cluster.cache(PodDisruptionBudgets).list();
  return budgets.every(({ status }) => status?.disruptionsAllowed) ? off : [...off, `the budget in ${name}`];
}

export async function placePlatformPods({ cluster, name, workers }: Tenant, world: World): Promise<string[]> {
  const off: string[] = [];
  const all = cluster.cache(Pods).list().filter(isPlatformPod);
  if (world.hasPlainGuests) return all.map(({ metadata }) => `Pod ${keyOf(metadata)} in ${name}`);
  for (const { name: app, homes } of platformOf(name, workers)) {
    const pods = all.filter(({ metadata, spec }) => metadata.labels?.app === app && spec.nodeName);
    const settled = homes.map((home) => pods.find(({ spec }) => spec.nodeName === home));
    if (settled.every(Boolean) && pods.length === homes.length) continue;
    off.push(`${app} in ${name}`);
    const strays = pods.length < homes.length ? [] : pods.filter((pod) => !settled.includes(pod));
    await Promise.all(strays.map((pod) => removeAtOnce(cluster, pod)));
  }
  return off;
}

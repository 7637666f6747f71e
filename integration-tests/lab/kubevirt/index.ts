import { Namespaces } from '../../../src/api/upstream/kubernetes';
import { FAULT_PREFIX, faultOf } from '../faults';
import type { PodRuntime } from '../kubelet/pods';
import { namesake } from '../loop';
import type { World } from '../world';
import { startEvacuation } from './evacuation';
import { InstanceController } from './instances';
import { MigrationController } from './migrations';
import { CLUSTER_EVICTION_STRATEGY, Instances, KUBEVIRT_NAMESPACE, KubeVirts, Vms } from './types';
import { startVirtApi } from './virt-api';
import { VirtualMachineController } from './virtual-machines';

export async function startKubeVirt(world: World, runtime: PodRuntime): Promise<InstanceController> {
  const { management } = world;
  await management.apply(Namespaces, { metadata: { name: KUBEVIRT_NAMESPACE } });
  await management.apply(KubeVirts, {
    metadata: { namespace: KUBEVIRT_NAMESPACE, name: 'kubevirt-kubevirt-hyperconverged' },
    spec: { configuration: { evictionStrategy: CLUSTER_EVICTION_STRATEGY } },
    status: { phase: 'Deployed' },
  });
  await startVirtApi(management);

  const instances = new InstanceController(world, runtime);
  new VirtualMachineController(management);
  new MigrationController(world, instances);
  startEvacuation(management);

  management
    .control('placement', Vms, async (vm) => {
      const host = faultOf(vm, 'place');
      const vmi = management.cache(Instances).get(vm.metadata);
      const domain = world.hypervisor.get(vm.metadata);
      if (host === undefined || vmi?.status?.phase !== 'Running' || !domain || domain.stopping) return;
      if (!world.hosts.workingBoot(host || domain.host)) throw new Error(`"${host}" is not a working host`);
      await instances.place(vm, vmi, domain, host || domain.host);
      await management.update(Vms, vm, { metadata: { annotations: { [`${FAULT_PREFIX}place`]: null } } });
    })
    .on(Instances, namesake);
  return instances;
}

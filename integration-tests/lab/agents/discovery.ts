import { Agents, InfraEnvs } from '../../../src/api/upstream/agents';
import {
  type VirtualMachineInstance,
  VirtualMachineInstances,
  VirtualMachines,
} from '../../../src/api/upstream/kubevirt';
import { isDeleting, type Ref } from '../../../src/api/object';
import { ignoring } from '../../../src/kube/errors';
import type { Cluster } from '../cluster';
import { delayOf } from '../faults';
import type { World } from '../world';
import { agentFor, type Host } from './hosts';
import { infraEnvServing, type VolumeSpec } from './images';

const DISCOVERY_MS = 300;
const UNITS: Record<string, number> = { M: 1e6, G: 1e9, T: 1e12, Mi: 2 ** 20, Gi: 2 ** 30, Ti: 2 ** 40 };

const bytesIn = (size = '0'): number => Math.round(Number.parseFloat(size) * (UNITS[size.replace(/^[\d.]+/, '')] ?? 1));

/** KubeVirt writes no baseboard entry, so the Agent takes its name from the firmware's UUID. */
const hostIdOf = ({ spec }: VirtualMachineInstance): string | undefined => spec.domain?.firmware?.uuid?.toLowerCase();

export const vmBehind = (management: Cluster, agent: Ref): Ref | undefined =>
  management
    .cache(VirtualMachineInstances)
    .list()
    .find((vmi) => hostIdOf(vmi) === agent.name)?.metadata;

function scan(vmi: VirtualMachineInstance, volumes: VolumeSpec[]): Host | undefined {
  const id = hostIdOf(vmi);
  const { mac, ipAddress: address } = vmi.status?.interfaces?.[0] ?? {};
  if (!id || !mac || !address) return undefined;
  const domain = vmi.spec.domain as { cpu?: { cores?: number }; memory?: { guest?: string } };
  const disk = volumes.find(({ source }) => !source?.http)?.storage?.resources?.requests?.storage;
  const size = { cores: domain.cpu?.cores ?? 1, memory: bytesIn(domain.memory?.guest), disk: bytesIn(disk) };
  return { id, hostname: 'localhost', ...size, mac, address, serial: vmi.spec.domain?.firmware?.serial, virtual: true };
}

/** A VM with an empty disk boots the discovery image, and registers again if its Agent is deleted. */
export function startDiscovery({ management, hypervisor, guests }: World): void {
  const [agents, vms] = [management.cache(Agents), management.cache(VirtualMachines)];
  management
    .control('discovery', VirtualMachineInstances, async (vmi) => {
      const vm = vms.get(vmi.metadata);
      const { dataVolumeTemplates = [] } = (vm?.spec ?? {}) as { dataVolumeTemplates?: { spec: VolumeSpec }[] };
      const volumes = dataVolumeTemplates.map(({ spec }) => spec);
      const infraEnv = infraEnvServing(management, volumes.find(({ source }) => source?.http)?.source?.http?.url);
      const host = infraEnv && scan(vmi, volumes);
      const running = hypervisor.get(vmi.metadata)?.stopping === false && !isDeleting(vmi);
      if (!infraEnv || !host || !running || guests.inside(vmi.metadata)) return;
      const ref = { namespace: infraEnv.metadata.namespace, name: host.id };
      // Registering takes two requests, and the second can fail.
      if (agents.get(ref)?.status?.inventory) return;

      const wait = management.remaining(vmi, 'discovery', delayOf(vm, 'boot-after', DISCOVERY_MS));
      if (wait > 0) return wait;
      const { status, ...agent } = agentFor(host, infraEnv.metadata, false);
      await management.client.create(Agents, agent).catch(ignoring(409));
      await management.client.patch(Agents, ref, { status }, 'status');
    })
    .on(InfraEnvs)
    .on(VirtualMachines, ({ metadata }) => [metadata])
    .on(Agents, ({ metadata }) => [vmBehind(management, metadata)]);
}

import { type Agent, type AgentInventory, INFRA_ENV_LABEL, VIRTUAL_HOST_LABEL } from '../../../src/api/upstream/agents';
import type { Manifest } from '../../../src/kube/client';

export const INVENTORY = 'inventory';
export const GIB = 2 ** 30;

/** What the discovery image finds on a machine. */
export interface Host {
  id: string;
  hostname: string;
  cores: number;
  memory: number;
  disk: number;
  mac: string;
  address: string;
  serial?: string;
  virtual: boolean;
  gpus?: number;
}

const server = (index: number, hostname: string, extra: Partial<Host> = {}): Host => ({
  id: `5e7e0000-0000-4000-8000-00000000000${index}`,
  hostname,
  cores: 16,
  memory: 64 * GIB,
  disk: 480e9,
  mac: `02:00:00:00:20:0${index}`,
  address: `192.0.2.${100 + index}`,
  serial: `SN-${1000 + index}`,
  virtual: false,
  ...extra,
});

/** The provider takes Agents in order of name, so the GPU server goes last. */
export const SERVERS: Host[] = [
  ...[1, 2, 3, 4, 5].map((index) => server(index, `server-${index}`)),
  server(6, 'gpu-1', { cores: 32, memory: 256 * GIB, gpus: 2 }),
];

const CONSOLE_ADAPTER = { name: 'Integrated Matrox G200eW3', vendor: 'Matrox', vendorID: '102b' };
const ACCELERATOR = { name: 'AD102GL [L40S]', vendor: 'NVIDIA Corporation', vendorID: '10de' };

export const acceleratorsOf = (agent: Agent): number =>
  agent.status?.inventory?.gpus?.filter(({ vendorID }) => vendorID === ACCELERATOR.vendorID).length ?? 0;

export type Inventory = AgentInventory & { disks?: { id: string; sizeBytes: number }[] };

function inventoryOf({ hostname, cores, memory, disk, mac, address, serial, virtual, gpus = 0 }: Host): Inventory {
  const link = { name: 'eth0', macAddress: mac, mtu: 1500, hasCarrier: true, flags: ['up'], ipV6Addresses: [] };
  return {
    hostname,
    cpu: { count: cores, architecture: 'x86_64' },
    memory: { physicalBytes: memory, usableBytes: memory },
    disks: [{ id: '/dev/disk/by-path/root', sizeBytes: disk }],
    gpus: virtual ? [] : [CONSOLE_ADAPTER, ...Array.from({ length: gpus }, () => ACCELERATOR)],
    interfaces: [{ ...link, ipV4Addresses: [`${address}/24`] }],
    systemVendor: virtual
      ? { manufacturer: 'Red Hat', productName: 'OpenShift Virtualization', serialNumber: serial, virtual }
      : { manufacturer: 'Lab', productName: gpus ? 'GPU 2U' : 'Rack 1U', serialNumber: serial },
  };
}

/** The Agent that assisted-service creates when the host first calls in. */
export function agentFor(host: Host, infraEnv: { namespace?: string; name: string }, approved: boolean): Manifest {
  const labels = {
    [INFRA_ENV_LABEL]: infraEnv.name,
    [VIRTUAL_HOST_LABEL]: `${host.virtual}`,
    'inventory.agent-install.openshift.io/cpu-architecture': 'x86_64',
    ...(!host.virtual && { hardware: host.gpus ? 'gpu' : 'general' }),
  };
  return {
    metadata: { namespace: infraEnv.namespace, name: host.id, labels },
    spec: { approved, role: '' },
    status: { inventory: inventoryOf(host) },
  };
}

export const hostnameOf = ({ spec, status, metadata }: Agent): string =>
  spec.hostname || status?.inventory?.hostname || metadata.name;

export const addressOf = ({ status }: Agent): string | undefined =>
  status?.inventory?.interfaces?.[0]?.ipV4Addresses?.[0]?.split('/')[0];

import { API_VERSION } from '../api/ours/labels';

// What the console's "Create" editor starts from. Each request is a dry run, so saving it unread changes nothing.

const template = (kind: string, name: string, spec: string): string =>
  `apiVersion: ${API_VERSION}\nkind: ${kind}\nmetadata:\n  name: ${name}\nspec:${spec}\n`;

export const hostMaintenance = template(
  'HostMaintenance',
  'example',
  `
  nodeName: example-host
  reason: Firmware update
  dryRun: true`,
);

export const hostRollout = template(
  'HostRollout',
  'example',
  `
  reason: Firmware update
  hostSelector: {}
  maxConcurrent: 1
  dryRun: true`,
);

export const guestMaintenance = template(
  'GuestMaintenance',
  'example',
  `
  virtualMachineName: example-worker
  action: Auto
  reason: Kernel update
  dryRun: true`,
);

export const maintenancePolicy = template(
  'MaintenancePolicy',
  'example-tenant',
  `
  maxUnavailable: 1
  drain:
    timeout: 30m
    onTimeout: Wait`,
);

export const hybridNodePool = template(
  'HybridNodePool',
  'example',
  `
  clusterName: example-tenant
  provider: KubeVirt
  initialReplicas: 2
  kubeVirt:
    namespace: example-vms
    cores: 4
    memory: 16Gi
    rootVolume:
      size: 120Gi
    network: example-vms/machine-net
  dryRun: true`,
);

export const nodePoolMove = template(
  'NodePoolMove',
  'example',
  `
  from: example-source
  to: example-target
  nodes: 1
  dryRun: true`,
);

import type { InfraEnv } from '../../api/upstream/agents';
import type { HostedCluster } from '../../api/upstream/hypershift';
import { POOL_LABEL } from '../../api/ours/labels';
import { keyOf, type Metadata } from '../../api/object';
import {
  BARE_METAL_TAINT,
  type HybridNodePool,
  POOL_UID_LABEL,
  type VirtualMachineSettings,
} from '../../api/ours/pools';
import { serverSelector } from './agents';
import { sharedNameOf } from './ownership';
import { IMAGE_VOLUME_SIZE, networkOf } from './preflight-vms';

export type Manifest = { metadata: Partial<Metadata> & { name: string }; spec?: object } & Record<string, unknown>;

export const labelsFor = ({ metadata }: HybridNodePool): Record<string, string> => ({
  [POOL_LABEL]: metadata.name,
  [POOL_UID_LABEL]: metadata.uid,
});

/** It has no owner reference: removing our CRDs must not remove anyone's nodes. */
export function nodePoolFor(pool: HybridNodePool, tenant: HostedCluster): Manifest {
  const { namespace, name, uid } = pool.metadata;
  const { clusterName, initialReplicas, releaseImage, nodeLabels, taints, bareMetal } = pool.spec;
  const agentLabelSelector = bareMetal
    ? serverSelector(bareMetal.agentSelector)
    : { matchLabels: { [POOL_UID_LABEL]: uid } };
  // Booting, installing and rebooting take longer than the 20 minutes that auto-repair allows by default.
  const annotations = { 'hypershift.openshift.io/machine-health-check-node-startup-timeout': '60m' };
  return {
    metadata: { namespace, name, labels: labelsFor(pool), annotations },
    spec: {
      clusterName,
      replicas: initialReplicas,
      release: { image: releaseImage ?? tenant.spec.release?.image },
      management: { upgradeType: 'InPlace' },
      nodeLabels,
      taints: taints ?? (bareMetal && [BARE_METAL_TAINT]),
      platform: { type: 'Agent', agent: { agentLabelSelector } },
    },
  };
}

/** No agentLabels and no automatic approval: both would apply to anything that boots the image. */
export function infraEnvFor(pool: HybridNodePool, namespace: string, model: InfraEnv | undefined): Manifest {
  const { pullSecretRef, proxy, additionalNTPSources, additionalTrustBundle } = model?.spec ?? {};
  return {
    metadata: { namespace, name: sharedNameOf(pool), labels: labelsFor(pool) },
    spec: {
      pullSecretRef: { name: pool.spec.kubeVirt?.pullSecretName ?? pullSecretRef?.name },
      cpuArchitecture: 'x86_64',
      imageType: 'full-iso',
      proxy,
      additionalNTPSources,
      additionalTrustBundle,
    },
  };
}

interface Identity {
  name: string;
  uuid: string;
  serial: string;
}

export function virtualMachineFor(
  pool: HybridNodePool,
  settings: VirtualMachineSettings,
  { name, uuid, serial }: Identity,
  image: { url: string; certConfigMap?: string },
): Manifest {
  const { namespace, cores, memory, rootVolume, nodeSelector } = settings;
  const labels = labelsFor(pool);
  const volume = (suffix: string, source: object, storage: string): object => ({
    metadata: { name: `${name}-${suffix}`, labels },
    spec: { source, storage: { storageClassName: rootVolume.storageClass, resources: { requests: { storage } } } },
  });
  const apart = { labelSelector: { matchLabels: labels }, topologyKey: 'kubernetes.io/hostname' };
  return {
    metadata: { namespace, name, labels },
    spec: {
      runStrategy: 'Always',
      // Each VM has its own copy of the image, as a shared claim could pin them all to one host.
      dataVolumeTemplates: [
        volume('root', { blank: {} }, rootVolume.size),
        volume('discovery', { http: image }, IMAGE_VOLUME_SIZE),
      ],
      template: {
        metadata: { labels },
        spec: {
          evictionStrategy: 'LiveMigrateIfPossible',
          nodeSelector,
          affinity: {
            podAntiAffinity: {
              preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: apart }],
            },
          },
          domain: {
            cpu: { cores },
            memory: { guest: memory },
            firmware: { uuid, serial },
            devices: {
              // Firmware passes over the blank disk once, and boots from it after the installation.
              disks: [
                { name: 'root', disk: { bus: 'virtio' }, bootOrder: 1 },
                { name: 'discovery', cdrom: { bus: 'sata' }, bootOrder: 2 },
              ],
              interfaces: [{ name: 'machine', bridge: {} }],
            },
          },
          networks: [{ name: 'machine', multus: { networkName: keyOf(networkOf(settings)) } }],
          volumes: ['root', 'discovery'].map((disk) => ({ name: disk, dataVolume: { name: `${name}-${disk}` } })),
        },
      },
    },
  };
}

import type { V1PodSpec } from '@kubernetes/client-node';
import type { Pod } from '../../../src/api/upstream/kubernetes';
import type * as api from '../../../src/api/upstream/kubevirt';
import { type Condition, type KubeObject, type Ref, resource } from '../../../src/api/object';

export const KUBEVIRT_NAMESPACE = 'openshift-cnv';
export const VIRT_CONTROLLER = `system:serviceaccount:${KUBEVIRT_NAMESPACE}:kubevirt-controller`;
export const VIRT_HANDLER = `system:serviceaccount:${KUBEVIRT_NAMESPACE}:kubevirt-handler`;
export const VIRT_API = `system:serviceaccount:${KUBEVIRT_NAMESPACE}:kubevirt-apiserver`;

export const CREATED_BY_LABEL = 'kubevirt.io/created-by';
export const DOMAIN_ANNOTATION = 'kubevirt.io/domain';
export const BRIDGE_MIGRATION_ANNOTATION = 'kubevirt.io/allow-pod-bridge-network-live-migration';
export const DRAIN_TAINT = 'kubevirt.io/drain';
/** What the HyperConverged operator picks on a highly available cluster. */
export const CLUSTER_EVICTION_STRATEGY = 'LiveMigrate';

export type InstanceSpec = api.VirtualMachineInstance['spec'] &
  Pick<V1PodSpec, 'nodeSelector' | 'affinity' | 'topologySpreadConstraints' | 'tolerations' | 'priorityClassName'> & {
    domain?: {
      cpu?: { cores?: number; model?: string };
      memory?: { guest?: string };
      resources?: { requests?: { cpu?: string; memory?: string } };
      devices?: {
        interfaces?: { name: string; macAddress?: string; bridge?: object }[];
        hostDevices?: object[];
        gpus?: object[];
      };
    };
    networks?: { name: string; pod?: object; multus?: object }[];
    volumes?: { name: string; dataVolume?: { name: string }; persistentVolumeClaim?: { claimName: string } }[];
  };

export type Instance = {
  status?: { interfaces?: { name?: string; ipAddress?: string }[] };
} & api.VirtualMachineInstance & {
    spec: InstanceSpec;
    status?: { migrationState?: { completed?: boolean } };
  };

export type Vm = api.VirtualMachine & {
  spec: {
    dataVolumeTemplates?: { metadata: { name: string }; spec: object }[];
    template?: {
      metadata?: { labels?: Record<string, string>; annotations?: Record<string, string> };
      spec?: InstanceSpec;
    };
  };
  status?: { conditions?: Condition[]; runStrategy?: string };
};

export type Migration = api.Migration & {
  spec: { addedNodeSelector?: Record<string, string> };
  status?: { migrationState?: { sourcePod?: string } };
};

export const Vms = resource<Vm>('kubevirt.io/v1', 'VirtualMachine');
export const Instances = resource<Instance>('kubevirt.io/v1', 'VirtualMachineInstance');
export const Migrations = resource<Migration>('kubevirt.io/v1', 'VirtualMachineInstanceMigration');
export const KubeVirts = resource('kubevirt.io/v1', 'KubeVirt');
export const DataVolumes = resource<KubeObject & { status?: { phase?: string } }>(
  'cdi.kubevirt.io/v1beta1',
  'DataVolume',
);

/** Of an instance or a migration. */
export const isFinal = ({ status }: { status?: { phase?: string } }): boolean =>
  status?.phase === 'Succeeded' || status?.phase === 'Failed';

export const runStrategyOf = ({ spec }: Vm): api.RunStrategy =>
  spec.runStrategy ?? (spec.running ? 'Always' : 'Halted');

/** For `Loop.on`: the VM, or its instance, that a launcher pod belongs to. */
export function domainOf({ metadata }: Pod): Ref[] {
  const name = metadata.annotations?.[DOMAIN_ANNOTATION];
  return name ? [{ namespace: metadata.namespace, name }] : [];
}

export const instanceOf = ({ metadata, spec }: Migration): Ref => ({
  namespace: metadata.namespace,
  name: spec.vmiName,
});

import { type Condition, type KubeObject, type Ref, resource } from '../object';

export type RunStrategy = 'Always' | 'Halted' | 'Manual' | 'RerunOnFailure' | 'Once' | 'WaitAsReceiver';
export type EvictionStrategy = 'None' | 'LiveMigrate' | 'LiveMigrateIfPossible' | 'External';

export interface VirtualMachine extends KubeObject {
  spec: {
    runStrategy?: RunStrategy;
    /** The older spelling of Always and Halted; never set together with runStrategy. */
    running?: boolean;
    template?: { spec?: VirtualMachineInstance['spec'] };
  };
  status?: {
    printableStatus?: string;
    stateChangeRequests?: { action: 'Start' | 'Stop'; uid?: string }[];
  };
}

export interface VirtualMachineInstance extends KubeObject {
  spec: {
    evictionStrategy?: EvictionStrategy;
    terminationGracePeriodSeconds?: number;
    nodeSelector?: Record<string, string>;
    domain?: { firmware?: { uuid?: string; serial?: string } };
  };
  status?: {
    phase?: 'Pending' | 'Scheduling' | 'Scheduled' | 'Running' | 'Succeeded' | 'Failed' | 'Unknown';
    nodeName?: string;
    evacuationNodeName?: string;
    migrationState?: { migrationUid?: string; sourcePod?: string };
    conditions?: Condition[];
    interfaces?: { name?: string; mac?: string; ipAddress?: string; ipAddresses?: string[] }[];
    volumeStatus?: { name: string; hotplugVolume?: object }[];
  };
}

export interface Migration extends KubeObject {
  spec: { vmiName: string; addedNodeSelector?: Record<string, string> };
  status?: { phase?: string; migrationState?: { failureReason?: string } };
}

export const VirtualMachines = resource<VirtualMachine>('kubevirt.io/v1', 'VirtualMachine');
export const VirtualMachineInstances = resource<VirtualMachineInstance>('kubevirt.io/v1', 'VirtualMachineInstance');
export const Migrations = resource<Migration>('kubevirt.io/v1', 'VirtualMachineInstanceMigration');

export const MIGRATION_JOB_LABEL = 'kubevirt.io/migrationJobUID';
export const WORKLOAD_UPDATE_ANNOTATION = 'kubevirt.io/workloadUpdateMigration';
export const EVACUATION_ANNOTATION = 'kubevirt.io/evacuationMigration';

export type LifecycleAction = 'start' | 'stop' | 'restart' | 'migrate' | 'evacuate/cancel';

export const lifecyclePath = ({ namespace, name }: Ref, action: LifecycleAction): string =>
  `/apis/subresources.kubevirt.io/v1/namespaces/${namespace}/virtualmachines/${name}/${action}`;

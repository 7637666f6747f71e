import { controlPlaneNamespaceOf, HostedClusters, Machines, NetworkConfigs, NodePools } from '../../api/hypershift';
import { type Lease, Leases } from '../../api/kubernetes';
import { MIGRATION_JOB_LABEL, Migrations, VirtualMachineInstances, VirtualMachines } from '../../api/kubevirt';
import { type GuestMaintenance, GuestMaintenances, HostMaintenances, MaintenancePolicies } from '../../api/maintenance';
import { NodeMaintenances } from '../../api/medik8s';
import { keyOf, type Ref } from '../../api/object';
import { HybridNodePools } from '../../api/pools';
import type { Fleet, PoolMembership, Settings } from '../../core/cluster';
import { hasFinalizer, isOver, vmOf } from '../../core/records';
import type { Cache } from '../../kube/cache';
import type { Client } from '../../kube/client';
import { ClusterCaches } from './caches';
import { trimVM, trimVMI } from './trim';

const byRef =
  <T>(lookup: (key: string) => T[]) =>
  (ref: Ref): T[] =>
    lookup(keyOf(ref));

/** The management cluster, as every replica keeps it: the gates answer from this alone. */
export class FleetCaches extends ClusterCaches implements Fleet {
  readonly networks = this.cache(NetworkConfigs);
  readonly tenants = this.cache(HostedClusters);
  readonly nodePools = this.cache(NodePools);
  readonly machines = this.cache(Machines);
  readonly vms = this.cache(VirtualMachines, { trim: trimVM });
  readonly vmis = this.cache(VirtualMachineInstances, { trim: trimVMI });
  readonly migrations = this.cache(Migrations);
  readonly policies = this.cache(MaintenancePolicies);
  readonly hostMaintenances = this.cache(HostMaintenances);
  readonly guestMaintenances = this.cache(GuestMaintenances);
  readonly hybridPools = this.cache(HybridNodePools);
  readonly nodeMaintenances = this.cache(NodeMaintenances);
  readonly nodeLeases: Cache<Lease>;

  readonly tenantsWithControlPlaneIn = this.tenants.index(controlPlaneNamespaceOf);
  readonly machinesIn = this.machines.index(({ metadata }) => metadata.namespace);
  readonly vmisOn = this.vmis.index(({ status }) => status?.nodeName);
  readonly podsOfMigration = this.pods.index(({ metadata }) => metadata.labels?.[MIGRATION_JOB_LABEL]);
  readonly poolsWithVMsIn = this.hybridPools.index(({ spec }) => spec.kubeVirt?.namespace);
  readonly maintenancesOf = byRef(this.guestMaintenances.index((maintenance) => keyOf(vmOf(maintenance))));
  readonly migrationsOf = byRef(
    this.migrations.index(({ metadata, spec }) => keyOf({ ...metadata, name: spec.vmiName })),
  );

  private readonly maintenancesBy = this.guestMaintenances.index((maintenance) =>
    isOver(maintenance) && !hasFinalizer(maintenance) ? undefined : 'unfinished',
  );

  constructor(client: Client, settings: Settings, onHealth?: () => void) {
    super(client, onHealth);
    this.nodeLeases = this.cache(Leases, { namespace: settings.medik8s.leaseNamespace });
  }

  unfinishedMaintenances(): GuestMaintenance[] {
    return this.maintenancesBy('unfinished');
  }

  membershipsOf({ namespace = '', name }: Ref): PoolMembership[] {
    return this.poolsWithVMsIn(namespace).flatMap(({ metadata, spec, status }) =>
      (status?.members ?? []).flatMap(({ vm, agent }) =>
        vm?.name === name && agent
          ? { tenant: { namespace: metadata.namespace, name: spec.clusterName }, vmUID: vm.uid, agent }
          : [],
      ),
    );
  }
}

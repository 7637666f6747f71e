import { Clusters } from '../../api/upstream/agents';
import {
  CLUSTER_API_VERSIONS,
  controlPlaneNamespaceOf,
  HostedClusters,
  MachineDrainRules,
  Machines,
  NetworkConfigs,
  NodePools,
} from '../../api/upstream/hypershift';
import { HEARTBEAT_NAMESPACE, type Lease, Leases } from '../../api/upstream/kubernetes';
import { MIGRATION_JOB_LABEL, Migrations, VirtualMachineInstances, VirtualMachines } from '../../api/upstream/kubevirt';
import { PROTECTED_LABEL } from '../../api/ours/labels';
import {
  type GuestMaintenance,
  GuestMaintenances,
  HostMaintenances,
  MaintenancePolicies,
} from '../../api/ours/maintenance';
import { NodeMaintenances } from '../../api/upstream/medik8s';
import { inVersion, keyOf, type KubeObject, type Ref, type Resource, versionOf } from '../../api/object';
import { HybridNodePools } from '../../api/ours/pools';
import { HostRollouts } from '../../api/ours/rollouts';
import type { ManagementCluster, PoolMembership } from '../../core/objects/cluster';
import { hasExternalInfrastructure } from '../../core/tenants/guest';
import { hasFinalizer, holdsSlot, isOver, vmOf } from '../../core/requests/records';
import type { Cache } from '../../kube/cache';
import type { Client } from '../../kube/client';
import { followStorageVersion } from '../../kube/definitions';
import type { Config } from '../runtime/config';
import { ClusterCaches } from './caches';
import { Evictor } from './evictor';
import { arePoolsEnabled, arePoolsInUse } from './pools-in-use';
import { trimVM, trimVMI } from './trim';

const byRef =
  <T>(lookup: (key: string) => T[]) =>
  (ref: Ref): T[] =>
    lookup(keyOf(ref));

const OPTIONAL = { isNeeded: () => false };

/**
 * The management cluster, as every replica keeps it: the gates answer from this alone. Reading a kind whose watch is
 * lost throws WatchLostError, and so does reading one that is not served while something shows that it must be.
 */
export class ManagementCaches extends ClusterCaches implements ManagementCluster {
  private readonly forTenants = { isNeeded: (): boolean => this.tenants.size > 0 || this.isGuarding() };
  private readonly forGuests = { isNeeded: (): boolean => this.hasKubeVirtTenant() || this.isGuarding() };

  readonly networks = this.cache(NetworkConfigs, OPTIONAL);
  readonly tenants = this.cache(HostedClusters, { isNeeded: (): boolean => this.isGuarding() });
  readonly nodePools = this.cache(NodePools, this.forTenants);
  readonly machines = this.cache(Machines, this.forTenants);
  readonly drainRules = this.cache(MachineDrainRules, OPTIONAL);
  readonly capiClusters = this.cache(Clusters, OPTIONAL);
  readonly vms = this.cache(VirtualMachines, { ...this.forGuests, trim: trimVM });
  readonly vmis = this.cache(VirtualMachineInstances, { ...this.forGuests, trim: trimVMI });
  readonly migrations = this.cache(Migrations, this.forGuests);
  readonly policies = this.cache(MaintenancePolicies, this.forGuests);
  readonly hostMaintenances = this.cache(HostMaintenances, this.forGuests);
  readonly guestMaintenances = this.cache(GuestMaintenances, this.forGuests);
  readonly rollouts = this.cache(HostRollouts, OPTIONAL);
  readonly hybridPools = this.cache(HybridNodePools, this.forGuests);
  readonly nodeMaintenances = this.cache(NodeMaintenances, OPTIONAL);
  readonly heartbeats = this.cache(Leases, { namespace: HEARTBEAT_NAMESPACE });
  readonly nodeLeases: Cache<Lease>;
  /** False if mixed pools are off and none existed at the start. Then `hybridPools` stays empty, and is not watched. */
  followsPools = true;

  readonly tenantsWithControlPlaneIn = this.tenants.index(controlPlaneNamespaceOf);
  readonly machinesIn = this.machines.index(({ metadata }) => metadata.namespace);
  readonly drainRulesIn = this.drainRules.index(({ metadata }) => metadata.namespace);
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

  private readonly namespacesLabelled = this.namespaces.index(({ metadata }) => metadata.labels?.[PROTECTED_LABEL]);

  constructor(
    client: Client,
    private readonly config: Config,
    /** Gets the event "change" when a watch is lost or back. */
    readonly health = new EventTarget(),
  ) {
    const onHealth = (): void => void health.dispatchEvent(new Event('change'));
    super(client, { onHealth, refusesStaleReads: true });
    this.nodeLeases = this.cache(Leases, { namespace: config.medik8s.leaseNamespace });
    this.all.push(
      followStorageVersion(this.machines, CLUSTER_API_VERSIONS, onHealth, [this.drainRules, this.capiClusters]),
    );
  }

  override async start(signal: AbortSignal): Promise<void> {
    if (!arePoolsEnabled(this.config) && !(await arePoolsInUse(this.client))) {
      this.followsPools = false;
      this.hybridPools.synced = true;
      this.all.splice(this.all.indexOf(this.hybridPools), 1);
    }
    return super.start(signal);
  }

  /** One of Cluster API's kinds, in the version that this cluster stores. */
  clusterApi<T extends KubeObject>(kind: Resource<T>): Resource<T> {
    return inVersion(kind, versionOf(this.machines.resource));
  }

  /** Throws WatchLostError unless a gate could tell whose guest a VM is, and start its drain. */
  checkGates(): void {
    const identifying = [this.machines, this.tenants, this.nodePools, this.vms, this.vmis, this.pods];
    const deciding = [this.policies, this.guestMaintenances, this.migrations, this.nodes, this.namespaces];
    for (const cache of [...identifying, ...deciding]) cache.checkHealth();
  }

  /** Returns a function that drops the listeners and indexes that are added from now on, and the evictions' answers. */
  checkpoint(): () => void {
    const restorers = this.all.map((cache) => cache.checkpoint());
    this.evictor = new Evictor(this.pods);
    return () => restorers.forEach((restore) => restore());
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

  hasPoolOfVMs({ namespace, name }: Ref): boolean {
    return this.hybridPools
      .list()
      .some(
        ({ metadata, spec }) =>
          spec.kubeVirt && !spec.dryRun && metadata.namespace === namespace && spec.clusterName === name,
      );
  }

  private hasKubeVirtTenant(): boolean {
    return this.tenants.list().some((one) => one.spec.platform.type === 'KubeVirt' && !hasExternalInfrastructure(one));
  }

  /** Our own marks outlast a restart, and so show what there was before a kind went missing. */
  private isGuarding(): boolean {
    return this.namespacesLabelled('true').length > 0 || this.unfinishedMaintenances().some(holdsSlot);
  }
}

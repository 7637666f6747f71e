import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { HostedClusters, NodePools } from '../../../src/api/upstream/hypershift';
import { Leases, type Node, Nodes, Pods } from '../../../src/api/upstream/kubernetes';
import { VirtualMachineInstances } from '../../../src/api/upstream/kubevirt';
import { LEADER_LEASE } from '../../../src/api/ours/installation';
import {
  GuestMaintenances,
  type HostMaintenance,
  HostMaintenances,
  MaintenancePolicies,
  type MaintenancePolicy,
} from '../../../src/api/ours/maintenance';
import { hasCondition, isDeleting, type KubeObject, keyOf, type Resource } from '../../../src/api/object';
import { HybridNodePools, NodePoolMoves } from '../../../src/api/ours/pools';
import { type HostRollout, HostRollouts } from '../../../src/api/ours/rollouts';
import { ignoring } from '../../../src/kube/errors';
import type { Serving } from '../../lab/cluster-api/serving';
import type { Commands } from '../../lab/control';
import { removePlatform } from '../../lab/fixture/remove-platform';
import type { Faults } from '../../lab/fixture/workloads';
import { command, readLabFile, readLedger, readOutages } from '../../lab/launch';
import { LOG_DIR } from '../../lab/site';
import { TestCluster } from './cluster';
import { eventually } from './eventually';
import { outlastLag } from './lag';
import { leftovers } from './leftovers';
import { Request } from './requests';
import { Worker } from './worker';

export type WorkerId = `${'a' | 'b'}${1 | 2 | 3}`;
const LOG_LINES = 40;

/** A running lab, as a scenario sees it. */
export class Lab {
  private directory = '';
  private readonly clusters = new Map<string, TestCluster>();
  private ledgerCursor = 0;
  private logCursors = new Map<string, number>();

  attach(dir: string) {
    this.directory = dir;
    const { kubectl, management, guests } = this.file;
    for (const [name, kubeconfig] of Object.entries({ management, ...guests })) {
      this.clusters.set(name, new TestCluster(kubectl, kubeconfig));
    }
  }

  detach() {
    for (const cluster of this.clusters.values()) cluster.close();
  }

  async reset(options: { plain: boolean; unprotected: boolean }) {
    await command(this.directory, 'reset', { ...options, watchLag: process.env.WATCH_LAG });
    this.ledgerCursor = readLedger(this.directory).length;
    this.logCursors = new Map([...this.readLogs()].map(([name, text]) => [name, text.length]));
  }

  /** lab.json, as it is now. */
  get file() {
    return readLabFile(this.directory);
  }

  get management() {
    return this.guest('management');
  }

  guest(tenant: string) {
    const cluster = this.clusters.get(tenant);
    if (!cluster) throw new Error(`There is no cluster ${tenant}; the lab can be used only inside a test.`);
    return cluster;
  }

  /** a1 is tenant-a's worker on host-1. */
  worker(id: WorkerId) {
    const tenant = `tenant-${id[0]}`;
    return new Worker(this.management, this.guest(tenant), tenant, `worker-${id}`);
  }

  /** Creates a HostMaintenance. */
  maintain(nodeName: string, spec: Partial<HostMaintenance['spec']> = {}, name?: string) {
    return Request.create(
      this.management,
      HostMaintenances,
      { target: nodeName, name },
      { nodeName, reason: 'Firmware', ...spec },
    );
  }

  /** Creates a HostRollout, of every host unless the spec says otherwise. */
  rollOut(spec: Partial<HostRollout['spec']> = {}, name?: string) {
    const naming = { target: 'firmware', name };
    return Request.create(this.management, HostRollouts, naming, { hostSelector: {}, reason: 'Firmware', ...spec });
  }

  /** Creates or replaces a tenant's policy, and returns it once the leader has taken it in. */
  async setPolicy(tenant: string, spec: MaintenancePolicy['spec']) {
    const ref = { namespace: 'clusters', name: tenant };
    const created = await this.management.create(MaintenancePolicies, { metadata: ref, spec }).catch(ignoring(409));
    if (!created) await this.management.patch(MaintenancePolicies, ref, [{ op: 'add', path: '/spec', value: spec }]);
    await outlastLag();
    return eventually('the policy to be in force', async () => {
      const policy = await this.management.get(MaintenancePolicies, ref);
      return policy.status?.observedGeneration === policy.metadata.generation && policy;
    });
  }

  /** Leaves these tenants only their own workloads, until the next reset. */
  async removePlatform(tenants = ['tenant-a', 'tenant-b']) {
    await Promise.all(tenants.map((tenant) => removePlatform(tenant, this.guest(tenant))));
  }

  /** Merges into a NodePool. */
  patchPool(name: string, patch: object) {
    return this.management.patch(NodePools, { namespace: 'clusters', name }, patch);
  }

  /** What the witness has seen in this test. */
  ledger() {
    return readLedger(this.directory).slice(this.ledgerCursor);
  }

  /** The ledger in short and sorted, such as ['worker-a1 stopped', 'worker-b1 migrated']. */
  moves() {
    return this.ledger()
      .map(({ vm, event }) => `${vm} ${event}`)
      .sort();
  }

  disrupted() {
    return this.ledger().flatMap(({ disrupted }) => disrupted);
  }

  /** Pods that came back to a cordoned guest, and went down with it. */
  returned() {
    return this.ledger().flatMap(({ returned }) => returned);
  }

  /** The spells of this test in which a tenant's workload had no Ready pod. One that is not over has `until: null`. */
  outages() {
    return readOutages(this.directory);
  }

  leftovers() {
    return leftovers(
      this.management,
      Object.keys(this.file.guests).map((tenant) => this.guest(tenant)),
    );
  }

  /** Such as { api: 'cut' }, { 'answer-after': '2s' } or { credentials: 'second' }. */
  async faultTenant(name: string, faults: Faults) {
    await this.management.fault(HostedClusters, { namespace: 'clusters', name }, faults);
  }

  async setPower(host: string, power: 'on' | 'off') {
    await this.management.fault(Nodes, { name: host }, { power });
  }

  /** Resolves when the host is off and Kubernetes has noticed. */
  async powerOff(name: string) {
    await this.management.fault(Nodes, { name }, { power: 'off', 'notice-after': '0s' });
    await eventually(
      `${name} to be off`,
      async () => !hasCondition(await this.management.get(Nodes, { name }), 'Ready'),
    );
  }

  /** Resolves when the host has been unready for a moment and is Ready under a new boot ID. */
  async reboot(name: string) {
    const bootOf = (node: Node) => node.status?.nodeInfo?.bootID;
    const before = await this.management.fault(Nodes, { name }, { power: 'reboot', 'notice-after': '0s' });
    await eventually(`${name} to be back`, async () => {
      const node = await this.management.get(Nodes, { name });
      return bootOf(node) !== bootOf(before) && hasCondition(node, 'Ready');
    });
  }

  /** Installs the chart with other values, with no gates and no controller, or from another release, until the next reset. */
  async install(options: Parameters<Commands['install']>[0]) {
    await command(this.directory, 'install', options);
  }

  /** Until the next reset. Such as { versions: ['v1beta2', 'v1beta1'], conversion: 'down' } or { machines: 'withdrawn' }. */
  async serveClusterApi(serving: Partial<Serving> = {}) {
    await command(this.directory, 'serve-cluster-api', serving);
  }

  /**
   * Delays the product's watch events by exactly this long, such as '5s': all, or those of one cluster or kind.
   * Returns the function that lifts the lag and delivers what it holds, as the next reset does.
   */
  async lagWatches(delay: string, { cluster, kind }: { cluster?: string; kind?: Resource } = {}) {
    const watches = { cluster, plural: kind?.plural };
    await command(this.directory, 'lag-watches', { ...watches, delay });
    return () => command(this.directory, 'lag-watches', watches);
  }

  async restartApiServer(cluster = 'management') {
    await command(this.directory, 'restart-api-server', { cluster });
  }

  /** How many connections the product has to each tenant. */
  connections() {
    return command(this.directory, 'connections');
  }

  /** The replica that holds the Lease. Signal it with process.kill(leader.pid, ...); the lab restarts it if it dies. */
  leader() {
    return eventually('a leader', async () => {
      const lease = await this.management.get(Leases, { namespace: 'guest-drain', name: LEADER_LEASE });
      return this.file.controller.replicas.find(({ pod }) => lease.spec?.holderIdentity?.startsWith(pod));
    });
  }

  /** What the controller's replicas and the simulators have logged in this test, by file. */
  logs() {
    const fresh = [...this.readLogs()].map(([name, text]) => [name, text.slice(this.logCursors.get(name))] as const);
    return Object.fromEntries(fresh.filter(([, text]) => text));
  }

  /** For a failed test. */
  async dump() {
    const list = (kind: Resource) => this.management.list<KubeObject & { status?: object }>(kind).catch(() => []);
    const pods = await this.management.list(Pods).catch(() => []);
    const podLines = pods.map(
      (pod) => `${pod.spec.nodeName} ${keyOf(pod.metadata)} ${isDeleting(pod) ? 'Terminating' : pod.status?.phase}`,
    );
    const sections = [`Pods on the hosts\n${podLines.sort().join('\n')}`];
    for (const kind of [HostRollouts, HostMaintenances, GuestMaintenances, HybridNodePools, NodePoolMoves]) {
      for (const { metadata, status } of await list(kind))
        sections.push(`${kind.kind} ${keyOf(metadata)}\n${stringify(status, { lineWidth: 0 })}`);
    }
    const instances = await this.management.list(VirtualMachineInstances).catch(() => []);
    sections.push(
      `VMIs\n${instances.map(({ metadata, status }) => `${metadata.name} ${status?.phase} ${status?.nodeName}`).join('\n')}`,
    );
    sections.push(`Marks\n${(await this.leftovers().catch(() => [])).join('\n')}`);
    for (const [name, lines] of Object.entries({ Ledger: this.ledger(), Outages: this.outages() }))
      sections.push(`${name}\n${lines.map((line) => JSON.stringify(line)).join('\n')}`);
    for (const [name, text] of Object.entries(this.logs()))
      sections.push(`${name}\n${text.split('\n').slice(-LOG_LINES).join('\n')}`);
    return sections.map((section) => `--- ${section.trim()}`).join('\n');
  }

  private readLogs() {
    const dir = join(this.directory, LOG_DIR);
    const names = readdirSync(dir).filter((name) => name === 'lab.log' || name.startsWith('guest-drain-'));
    return new Map(names.map((name) => [name, readFileSync(join(dir, name), 'utf8')]));
  }
}

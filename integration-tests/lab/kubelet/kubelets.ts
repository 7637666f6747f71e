import { randomUUID } from 'node:crypto';
import { Leases, type Node, Nodes, type Pod, Pods, type Taint } from '../../../src/api/upstream/kubernetes';
import { conditionOf, hasCondition } from '../../../src/api/object';
import type { Client } from '../../../src/kube/client';
import { ignoring, messageOf } from '../../../src/kube/errors';
import { Queue } from '../../../src/kube/queue';
import type { Cluster } from '../cluster';
import { condition, microNow, now, withConditions } from '../conditions';
import { delayOf, FAULT_PREFIX, hasFault } from '../faults';

export interface Hardware {
  name: string;
  address: string;
  cpu: string;
  memory: string;
  /** Capacity beyond CPU, memory and pods. */
  devices?: Record<string, string>;
  systemUUID?: string;
  providerID?: string;
  labels?: Record<string, string>;
  taints?: Taint[];
  /** A cloud controller owns its Node's addresses, so the kubelet reports them only while there are none. */
  externalCloud?: boolean;
}

interface Kubelet {
  hardware: Hardware;
  /** Undefined while the machine is off. */
  bootID?: string;
  /** A kubelet registers its Node when it starts, and not again if the Node is deleted. */
  registered: boolean;
  renewedAt: number;
}

const LEASE_RENEWAL_MS = 10_000;
/** Kubernetes takes 50 s to notice a silent kubelet; the lab skips ahead. */
const NOTICE_MS = 5_000;
/** By default, a reboot keeps a Node unready for this long. */
const REBOOT_MS = 2_000;
const NODE_CONTROLLER = 'system:serviceaccount:kube-system:node-controller';

/** The machines of one cluster: their power, and what their kubelets report about their Nodes. */
export class Kubelets {
  readonly podsOn: (node: string) => Pod[];
  private readonly kubelets = new Map<string, Kubelet>();
  private readonly listeners: ((node: string) => void)[] = [];
  private readonly queue: Queue;

  constructor(readonly cluster: Cluster) {
    const report = (name: string, error: unknown): void => cluster.site.log(`kubelet ${name}: ${messageOf(error)}`);
    this.queue = new Queue((name) => this.report(name), report, cluster.site.signal);
    this.podsOn = cluster.cache(Pods).index((pod) => pod.spec.nodeName);
    cluster.cache(Nodes).onChange((node, previous, deleted) => {
      const { name } = node.metadata;
      const kubelet = this.kubelets.get(name);
      if (!kubelet || deleted) return;
      const [off, wasOff] = [node, previous].map(
        (state) => hasFault(state, 'power', 'off') || hasFault(state, 'power', 'reboot'),
      );
      const [silent, wasSilent] = [node, previous].map((state) => hasFault(state, 'kubelet', 'silent'));
      if (off && !wasOff) this.powerOff(name);
      else if (wasOff && !off) this.powerOn(kubelet.hardware);
      else if (silent !== wasSilent) this.changed(name);
      else this.queue.add(name);
    });
  }

  /** Boots the machine if it is off; otherwise only takes in its address. */
  powerOn(hardware: Hardware): void {
    const running = this.kubelets.get(hardware.name);
    const state = running?.bootID ? running : { bootID: randomUUID(), registered: false, renewedAt: -Infinity };
    this.kubelets.set(hardware.name, Object.assign(state, { hardware }));
    this.changed(hardware.name);
  }

  powerOff(name: string): void {
    const kubelet = this.kubelets.get(name);
    if (!kubelet?.bootID) return;
    kubelet.bootID = undefined;
    this.changed(name);
  }

  /** Restarts the kubelet and not the machine, so that it registers its Node again. */
  restartKubelet(name: string): void {
    const kubelet = this.kubelets.get(name);
    if (!kubelet) return;
    kubelet.registered = false;
    this.changed(name);
  }

  isPowered(name: string | undefined): boolean {
    return this.bootOf(name ?? '') !== undefined;
  }

  /** Undefined while the machine is off. */
  bootOf(name: string): string | undefined {
    return this.kubelets.get(name)?.bootID;
  }

  /** The boot's ID while its kubelet is at work, and undefined while it is off or silent. */
  workingBoot(name: string): string | undefined {
    const kubelet = this.kubelets.get(name);
    const silent = hasFault(this.cluster.cache(Nodes).get({ name }), 'kubelet', 'silent');
    return kubelet?.registered && !silent ? kubelet.bootID : undefined;
  }

  clientOf(name: string): Client {
    return this.cluster.as(`system:node:${name}`);
  }

  /** Reports each machine whose power or kubelet comes or goes. */
  onChange(listener: (node: string) => void): void {
    this.listeners.push(listener);
  }

  private changed(name: string): void {
    this.queue.add(name);
    for (const listener of this.listeners) listener(name);
  }

  private async report(name: string): Promise<number | undefined> {
    await this.cluster.synced();
    const kubelet = this.kubelets.get(name);
    if (kubelet?.bootID && !kubelet.registered) {
      await this.register(kubelet.hardware);
      kubelet.registered = true;
      this.changed(name);
    }
    const node = this.cluster.cache(Nodes).get({ name });
    if (!kubelet || !node) return;
    const bootID = this.workingBoot(name);
    if (!bootID) {
      const untilNoticed = await this.noticeSilence(node);
      return Math.min(untilNoticed ?? Infinity, (await this.finishReboot(node)) ?? Infinity);
    }

    this.cluster.forget(node, 'silence');
    this.cluster.forget(node, 'reboot');
    await this.post(node, statusOf(node, kubelet.hardware, bootID), this.clientOf(name));
    if (performance.now() - kubelet.renewedAt >= LEASE_RENEWAL_MS) {
      await this.renewLease(name);
      kubelet.renewedAt = performance.now();
    }
    return kubelet.renewedAt + LEASE_RENEWAL_MS - performance.now();
  }

  /** The list of conditions is written whole, so the version protects those of others. A newer Node brings another try. */
  private async post(node: Node, status: object, client: Client): Promise<void> {
    const metadata = { resourceVersion: node.metadata.resourceVersion };
    await this.cluster.update(Nodes, node, { metadata, status }, client, 'status').catch(ignoring(409));
  }

  private async register({ name, labels, taints, providerID }: Hardware): Promise<void> {
    const client = this.clientOf(name);
    const standard = {
      'kubernetes.io/hostname': name,
      'kubernetes.io/os': 'linux',
      'kubernetes.io/arch': 'amd64',
      'node-role.kubernetes.io/worker': '',
    };
    const manifest = { metadata: { name, labels: { ...standard, ...labels } }, spec: { taints, providerID } };
    if (await client.create(Nodes, manifest).catch(ignoring(409))) return;
    // Booting cures a silent kubelet.
    const cured = { metadata: { annotations: { [`${FAULT_PREFIX}kubelet`]: null } } };
    this.cluster.cache(Nodes).absorb(await client.patch(Nodes, { name }, cured));
  }

  private async renewLease(name: string): Promise<void> {
    const client = this.clientOf(name);
    const metadata = { name, namespace: 'kube-node-lease' };
    const renewTime = microNow();
    const lease = { metadata, spec: { holderIdentity: name, leaseDurationSeconds: 40, renewTime } };
    if (!(await client.patch(Leases, metadata, lease).catch(ignoring(404)))) await client.create(Leases, lease);
  }

  /** The annotation goes when the reboot has lasted long enough, and that boots the machine. */
  private async finishReboot(node: Node): Promise<number | undefined> {
    if (!hasFault(node, 'power', 'reboot')) return;
    const downMs = delayOf(node, 'boot-after', delayOf(node, 'notice-after', NOTICE_MS) + REBOOT_MS);
    const wait = this.cluster.remaining(node, 'reboot', downMs);
    if (wait) return wait;
    await this.cluster.update(Nodes, node, { metadata: { annotations: { [`${FAULT_PREFIX}power`]: null } } });
  }

  /** What the node controller does at the end of its grace period. The real one then adds the taints. */
  private async noticeSilence(node: Node): Promise<number | undefined> {
    const { cluster } = this;
    if (!hasCondition(node, 'Ready')) return;
    const wait = cluster.remaining(node, 'silence', delayOf(node, 'notice-after', NOTICE_MS));
    if (wait) return wait;

    const client = cluster.as(NODE_CONTROLLER);
    for (const pod of this.podsOn(node.metadata.name).filter((pod) => hasCondition(pod, 'Ready'))) {
      const conditions = withConditions(pod, [condition('Ready', false)]);
      await cluster.setStatus(Pods, pod, { conditions }, client).catch(ignoring(404));
    }
    const unknown = { status: 'Unknown', reason: 'NodeStatusUnknown', message: 'Kubelet stopped posting node status.' };
    await this.post(node, { conditions: withConditions(node, [{ type: 'Ready', ...unknown }]) }, client);
  }
}

export const addressesOf = (name: string, address: string): object[] => [
  { type: 'InternalIP', address },
  { type: 'Hostname', address: name },
];

export const internalAddressOf = (node: Node | undefined): string | undefined =>
  node?.status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;

function statusOf(node: Node, hardware: Hardware, bootID: string): object {
  const { name, address, cpu, memory, devices, systemUUID, externalCloud } = hardware;
  const capacity = { cpu, memory, pods: '1k', 'ephemeral-storage': '100Gi', ...devices };
  const conditions = withConditions(node, [
    condition('Ready', true, 'KubeletReady', 'kubelet is posting ready status'),
  ]);
  // A kubelet stamps every report. Only the first of a boot is stamped here, so that an idle lab writes nothing.
  const firstReport =
    node.status?.nodeInfo?.bootID === bootID ? conditionOf(node, 'Ready')?.lastHeartbeatTime : undefined;
  return {
    capacity,
    allocatable: capacity,
    addresses: externalCloud && internalAddressOf(node) ? undefined : addressesOf(name, address),
    nodeInfo: { bootID, systemUUID, kubeletVersion: 'v1.34.3', architecture: 'amd64', operatingSystem: 'linux' },
    conditions: conditions.map((entry) =>
      entry.type === 'Ready' ? { ...entry, lastHeartbeatTime: firstReport ?? now() } : entry,
    ),
  };
}

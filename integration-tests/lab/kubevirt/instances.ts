import { createHash, randomUUID } from 'node:crypto';
import { PersistentVolumeClaims, type Pod, Pods } from '../../../src/api/upstream/kubernetes';
import { type Condition, conditionOf, hasCondition, isDeleting, keyOf, type Ref } from '../../../src/api/object';
import type { Client } from '../../../src/kube/client';
import { ignoring } from '../../../src/kube/errors';
import { type Cluster, identityOf } from '../cluster';
import { condition, withConditions } from '../conditions';
import { delayOf, FAULT_PREFIX, faultOf, hasFault } from '../faults';
import { isFinished } from '../kubelet/pod-state';
import { finished, type PodRuntime } from '../kubelet/pods';
import { namesake } from '../loop';
import { until } from '../wait';
import type { World } from '../world';
import type { Domain } from './hypervisor';
import { claimsOf, launcherPod, launcherRef } from './launcher';
import {
  BRIDGE_MIGRATION_ANNOTATION,
  CLUSTER_EVICTION_STRATEGY,
  CREATED_BY_LABEL,
  domainOf,
  type Instance,
  Instances,
  type InstanceSpec,
  isFinal,
  VIRT_CONTROLLER,
  VIRT_HANDLER,
  type Vm,
  Vms,
} from './types';

export const INSTANCE_FINALIZER = 'kubevirt.io/foregroundDeleteVirtualMachine';
const SHUTDOWN_MS = 300;

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** The template, with KubeVirt's defaults. */
export function specFor({ metadata, spec }: Vm): InstanceSpec {
  const template = spec.template?.spec;
  const uuid = digest(metadata.name)
    .toString('hex', 0, 16)
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  const domain = { ...template?.domain, firmware: { uuid, ...template?.domain?.firmware } };
  return { evictionStrategy: CLUSTER_EVICTION_STRATEGY, ...template, domain };
}

/** virt-controller's instance controller and virt-handler: launcher pods, boots and shutdowns. */
export class InstanceController {
  private readonly cluster: Cluster;
  private readonly client: Client;
  private readonly podsOf: (uid: string) => Pod[];
  /** For each VM that has lost its DHCP lease, what sets its new address apart. */
  private readonly leases = new Map<string, string>();
  private readonly wakePod: (pod: Ref) => void;

  constructor(
    private readonly world: World,
    runtime: PodRuntime,
  ) {
    const { management, hypervisor, hosts } = world;
    this.cluster = management;
    this.client = management.as(VIRT_CONTROLLER);
    this.podsOf = management.cache(Pods).index(({ metadata }) => metadata.labels?.[CREATED_BY_LABEL]);
    this.wakePod = runtime.house({
      isRunning: (pod) => domainOf(pod).some((vm) => hypervisor.get(vm)?.launcher.name === pod.metadata.name),
    });
    const loop = management
      .control('instances', Instances, (vmi) => this.pass(vmi))
      .on(Pods, domainOf)
      .on(Vms, namesake);
    hypervisor.observe(({ vm }) => loop.wake(vm));

    hosts.onChange((host) => {
      const crashed = hosts.isPowered(host) ? [] : hypervisor.list().filter((domain) => domain.host === host);
      for (const domain of crashed) void this.destroy(domain);
      loop.wakeAll();
    });
    management.cache(Instances).onChange(({ metadata }, previous, deleted) => {
      const domain = hypervisor.get(metadata);
      if (domain && deleted && domain.uid === previous?.metadata.uid) void this.destroy(domain);
    });
  }

  /** Pulls the plug, as a crash of QEMU would. */
  async destroy(domain: Domain): Promise<void> {
    await this.world.hypervisor.remove(domain);
    this.wakePod(domain.launcher);
  }

  /** Makes a new launcher pod the VM's home. */
  async handOver(vmi: Instance, domain: Domain, pod: Pod, progress: object = {}): Promise<void> {
    const host = pod.spec.nodeName ?? '';
    Object.assign(domain, { host, launcher: { namespace: pod.metadata.namespace, name: pod.metadata.name } });
    const metadata = { labels: { 'kubevirt.io/nodeName': host } };
    const status = { ...progress, nodeName: host, evacuationNodeName: null };
    await this.cluster.update(Instances, vmi, { metadata, status }, this.cluster.as(VIRT_HANDLER));
  }

  /** Moves a running VM and gives it its template's spec, with no restart or migration. Only the lab can do this. */
  async place(vm: Vm, vmi: Instance, domain: Domain, nodeName: string): Promise<void> {
    const source = domain.launcher;
    const spec = specFor(vm);
    const manifest = launcherPod(this.cluster, { ...vmi, spec }, launcherRef(vmi, randomUUID()), { nodeName });
    const annotations = { ...manifest.metadata.annotations, [`${FAULT_PREFIX}ready-after`]: '0s' };
    const { metadata } = await this.client.create(Pods, {
      ...manifest,
      metadata: { ...manifest.metadata, annotations },
    });
    const pod = await until(`${keyOf(metadata)} to start`, () => {
      const seen = this.cluster.cache(Pods).get(metadata);
      return hasCondition(seen, 'Ready') && seen;
    });
    await this.client.patch(Instances, vmi.metadata, [{ op: 'replace', path: '/spec', value: spec }]);
    await this.handOver(vmi, domain, pod);
    await this.finish(await this.client.get(Pods, source), 'Succeeded');
    await this.client.delete(Pods, source);
  }

  /** Only a working kubelet can report that a pod has ended. */
  async finish(pod: Pod, phase: 'Succeeded' | 'Failed'): Promise<void> {
    const { hosts } = this.world;
    const host = pod.spec.nodeName ?? '';
    if (isFinished(pod) || !hosts.workingBoot(host)) return;
    await this.cluster.setStatus(Pods, pod, finished(pod, phase), hosts.clientOf(host)).catch(ignoring(404));
  }

  private async pass(vmi: Instance): Promise<number | undefined> {
    const pods = this.podsOf(vmi.metadata.uid);
    if (isDeleting(vmi)) {
      for (const pod of pods) if (!isDeleting(pod)) await this.client.delete(Pods, identityOf(pod));
    }
    if (isFinal(vmi)) {
      const domain = this.world.hypervisor.get(vmi.metadata);
      if (domain?.uid === vmi.metadata.uid) await this.destroy(domain);
      for (const pod of pods) await this.finish(pod, vmi.status?.phase === 'Failed' ? 'Failed' : 'Succeeded');
      if (pods.length === 0) await this.cluster.setFinalizer(Instances, vmi, INSTANCE_FINALIZER, false, this.client);
      return;
    }
    return vmi.status?.phase === 'Running' ? this.keepRunning(vmi) : this.launch(vmi);
  }

  private async launch(seen: Instance): Promise<undefined> {
    const { cluster, client } = this;
    if (isDeleting(seen)) return this.report(seen, { phase: 'Failed' }, [condition('Ready', false)]);
    const vmi = await cluster.setFinalizer(Instances, seen, INSTANCE_FINALIZER, true, client);
    const ref = launcherRef(vmi);
    if (!vmi.status?.phase) {
      await client.create(Pods, launcherPod(cluster, vmi, ref)).catch(ignoring(409));
      return this.report(vmi, { phase: 'Scheduling' }, [condition('Ready', false, 'GuestNotRunning')]);
    }

    const pod = await cluster.lookUp(Pods, ref);
    if (!pod || isDeleting(pod) || isFinished(pod)) return this.report(vmi, { phase: 'Failed' }, []);
    const host = pod.spec.nodeName;
    if (!host || !hasCondition(pod, 'Ready') || !this.world.hosts.isPowered(host)) {
      const { type, status, reason, message } = conditionOf(pod, 'PodScheduled') ?? {};
      return type && status ? this.report(vmi, {}, [{ type, status, reason, message }]) : undefined;
    }

    const { namespace, name, uid } = vmi.metadata;
    if (hasFault(cluster.cache(Vms).get(vmi.metadata), 'address', 'new')) this.leases.set(keyOf(vmi.metadata), uid);
    const interfaces = interfacesOf(vmi, pod, this.leases.get(keyOf(vmi.metadata)));
    const address = interfaces[0]?.ipAddress ?? '';
    await this.world.hypervisor.start({ vm: { namespace, name }, uid, host, launcher: ref, address });
    await cluster.update(Instances, vmi, { metadata: { labels: { 'kubevirt.io/nodeName': host } } }, client);
    const conditions = [condition('Ready', true), condition('PodScheduled', true), this.migratability(vmi)];
    return this.report(vmi, { phase: 'Running', nodeName: host, interfaces }, conditions);
  }

  private async keepRunning(vmi: Instance): Promise<number | undefined> {
    const { cluster } = this;
    const { hypervisor, hosts } = this.world;
    const domain = hypervisor.get(vmi.metadata);
    if (!domain) {
      const pod = this.podsOf(vmi.metadata.uid).find((pod) => pod.spec.nodeName === vmi.status?.nodeName);
      // Nobody can report from a dead host, so the instance stays Running until its pod is removed.
      if (pod && !hosts.isPowered(pod.spec.nodeName)) {
        return this.report(vmi, {}, [condition('Ready', hasCondition(pod, 'Ready'))]);
      }
      return this.report(vmi, { phase: 'Failed' }, [condition('Ready', false, 'GuestNotRunning')]);
    }

    const pod = cluster.cache(Pods).get(domain.launcher);
    const ending = isDeleting(vmi) || !pod || isDeleting(pod) || isFinished(pod) || hasFault(vmi, 'power', 'off');
    if (!ending && !domain.stopping) {
      return this.report(vmi, {}, [condition('Ready', hasCondition(pod, 'Ready')), this.migratability(vmi)]);
    }

    await hypervisor.shutDown(domain);
    const vm = cluster.cache(Vms).get(vmi.metadata);
    const wait = pod ? cluster.remaining(vmi, 'shutdown', delayOf(vm, 'shutdown-after', SHUTDOWN_MS)) : 0;
    const notReady = [condition('Ready', false, 'PodTerminating')];
    if (wait) return (await this.report(vmi, {}, notReady)) ?? wait;
    return this.report(vmi, { phase: pod ? 'Succeeded' : 'Failed' }, notReady);
  }

  private migratability(vmi: Instance): Condition {
    const { namespace, annotations } = vmi.metadata;
    const { hostDevices = [], gpus = [], interfaces = [] } = vmi.spec.domain?.devices ?? {};
    const podNetwork = vmi.spec.networks?.find((network) => network.pod);
    const bridged = interfaces.some(({ name, bridge }) => bridge && name === podNetwork?.name);
    const unshared = claimsOf(vmi).some(({ claimName }) => {
      const claim = this.cluster.cache(PersistentVolumeClaims).get({ namespace, name: claimName });
      return claim && !claim.spec?.accessModes?.includes('ReadWriteMany');
    });
    const reason =
      faultOf(this.cluster.cache(Vms).get(vmi.metadata), 'not-migratable') ||
      (unshared && 'DisksNotLiveMigratable') ||
      (bridged && annotations?.[BRIDGE_MIGRATION_ANNOTATION] === undefined && 'InterfaceNotLiveMigratable') ||
      (hostDevices.length + gpus.length > 0 && 'HostDeviceNotLiveMigratable');
    return reason
      ? condition('LiveMigratable', false, reason, `cannot migrate VMI: ${reason}`)
      : condition('LiveMigratable', true);
  }

  private async report(vmi: Instance, status: object, conditions: Condition[]): Promise<undefined> {
    const patch = { status: { ...status, conditions: withConditions(vmi, conditions) } };
    await this.cluster.update(Instances, vmi, patch, this.cluster.as(VIRT_HANDLER));
  }
}

/** The pod network gives each boot a new address. Elsewhere it follows the MAC address, as a DHCP lease does. */
function interfacesOf(vmi: Instance, pod: Pod, lease = ''): { name: string; mac: string; ipAddress: string }[] {
  return (vmi.spec.networks ?? [{ name: 'default', pod: {} }]).map(({ name, multus }) => {
    const generated = [2, ...digest(`${keyOf(vmi.metadata)}/${name}`).subarray(0, 5)];
    const mac =
      vmi.spec.domain?.devices?.interfaces?.find((entry) => entry.name === name)?.macAddress ??
      generated.map((byte) => byte.toString(16).padStart(2, '0')).join(':');
    const ipAddress = multus
      ? `10.20.${digest(mac + lease)
          .subarray(0, 2)
          .join('.')}`
      : (pod.status?.podIP ?? '');
    return { name, mac, ipAddress, ipAddresses: [ipAddress] };
  });
}

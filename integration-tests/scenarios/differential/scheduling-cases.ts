import pMap from 'p-map';
import {
  CSINodes,
  Namespaces,
  Nodes,
  PersistentVolumeClaims,
  PersistentVolumes,
  Pods,
  StorageClasses,
} from '../../../src/api/upstream/kubernetes';
import { ownerReferenceTo, resource } from '../../../src/api/object';
import { type Client, pathOf } from '../../../src/kube/client';
import { ObjectDice } from './dice';

const PriorityClasses = resource('scheduling.k8s.io/v1', 'PriorityClass', 'priorityclasses');
const RuntimeClasses = resource('node.k8s.io/v1', 'RuntimeClass', 'runtimeclasses');

/** Cordoned in every case, as a node under a drain is. */
export const DRAINED = 'node-0';
const NODES = Array.from({ length: 7 }, (_, index) => `node-${index}`);
const NAMESPACES = { shop: 'sales', till: 'sales', logs: 'platform' };
const HOSTNAME = 'kubernetes.io/hostname';
const ZONE = 'topology.kubernetes.io/zone';
const OLD_ZONE = 'failure-domain.beta.kubernetes.io/zone';
const ZONES = ['east', 'west', 'north'];
const APPS = ['web', 'db', 'cache'];
const DRIVERS = ['block.example.com', 'file.example.com'];
const CORDON = 'node.kubernetes.io/unschedulable';
const GPU = 'example.com/gpu';
const CLAIMS_PER_NAMESPACE = 6;
const PROBES = 150;
const SIZE = { storage: '1Gi' };

/** Unique in the cluster: when it preempts, the scheduler mistakes a claim for its namesake in another namespace. */
const boundClaim = (namespace: string, index: number) => `${namespace}-bound-${index}`;

/** What all cases share. */
export async function createClasses(client: Client) {
  for (const [name, team] of Object.entries(NAMESPACES)) {
    await client.create(Namespaces, { metadata: { name, labels: { team } } });
  }
  await client.create(PriorityClasses, { metadata: { name: 'low' }, value: -10 });
  await client.create(PriorityClasses, { metadata: { name: 'high' }, value: 10 });
  await client.create(PriorityClasses, { metadata: { name: 'polite' }, value: 10, preemptionPolicy: 'Never' });
  const overhead = { podFixed: { cpu: '750m', memory: '1Gi' } };
  await client.create(RuntimeClasses, { metadata: { name: 'sandbox' }, handler: 'sandbox', overhead });

  const inZones = (...values: string[]) => ({ matchLabelExpressions: [{ key: ZONE, values }] });
  const classes = {
    anywhere: { provisioner: DRIVERS[0] },
    zonal: { provisioner: DRIVERS[0], allowedTopologies: [inZones('east'), inZones('west')] },
    northern: { provisioner: DRIVERS[1], allowedTopologies: [inZones('north')] },
    static: { provisioner: 'kubernetes.io/no-provisioner' },
  };
  for (const [name, fields] of Object.entries(classes)) {
    await client.create(StorageClasses, { metadata: { name }, volumeBindingMode: 'WaitForFirstConsumer', ...fields });
  }
}

export async function removeCase(client: Client) {
  const namespaced = Object.keys(NAMESPACES).flatMap((namespace) =>
    [Pods, PersistentVolumeClaims].map((kind) => pathOf(kind, { namespace })),
  );
  const paths = [...namespaced, ...[PersistentVolumes, CSINodes, Nodes].map((kind) => pathOf(kind))];
  await Promise.all(paths.map((path) => client.request('DELETE', path, { gracePeriodSeconds: 0 })));
}

/** Few values for each field, so that they often meet. */
class Generator extends ObjectDice {
  /** One kind of inline disk to a case. */
  private readonly diskKind = this.below(4);

  node(name: string) {
    const labels = {
      [HOSTNAME]: name,
      [this.chance(90) ? ZONE : OLD_ZONE]: this.maybe(90, () => this.pick(ZONES)),
      disk: this.maybe(70, () => this.pick(['ssd', 'hdd'])),
      generation: this.maybe(80, () => this.pick(['1', '2', '3', '2.5', ''])),
    };
    const unschedulable = name === DRAINED || this.chance(12);
    const taints = [
      ...(unschedulable ? [{ key: CORDON, effect: 'NoSchedule' }] : []),
      ...(this.chance(30) ? [{ key: 'dedicated', value: this.pick(APPS), effect: this.effect() }] : []),
    ];
    const allocatable = {
      cpu: this.pick(['3', '4500m', '8']),
      memory: this.pick(['6Gi', '8G', '16Gi']),
      'ephemeral-storage': '10Gi',
      pods: this.pick(['3', '110', '110', '110']),
      [GPU]: this.maybe(50, () => this.pick(['0', '1', '2'])),
    };
    const drivers = DRIVERS.map((driver) => ({
      name: driver,
      nodeID: name,
      allocatable: this.maybe(70, () => ({ count: this.below(3) })),
    }));
    return { name, labels, spec: { unschedulable, taints }, allocatable, drivers };
  }

  volume() {
    const zones = () => this.pick([...ZONES, 'east__west']);
    return {
      labels: this.maybe(35, () => ({ [this.pick([ZONE, OLD_ZONE])]: zones() })),
      spec: {
        capacity: SIZE,
        csi: { driver: this.pick(DRIVERS) },
        nodeAffinity: this.maybe(35, () => ({ required: this.nodeTerms(0) })),
      },
    };
  }

  /** A pod that is placed by hand needs no rules but those that bear on others. */
  pod(name: string, nodeName?: string) {
    const own = <T>(percent: number, make: () => T) => (nodeName ? undefined : this.maybe(percent, make));
    const required = <T>(rule: T) => ({ requiredDuringSchedulingIgnoredDuringExecution: rule });
    const podTerms = () => required(this.some(1, this.chance(25) ? 2 : 1, () => this.podTerm()));
    const hasPodResources = this.chance(8);
    const container = (name: string, restartPolicy?: string) => ({
      name,
      image: 'app',
      restartPolicy,
      resources: hasPodResources ? undefined : this.resources(),
      ports: this.maybe(name === 'main-1' ? 0 : nodeName ? 35 : 12, () => [this.port(name)]),
    });
    const labels = { app: this.pick(APPS), revision: this.maybe(80, () => this.pick(['1', '2'])) };
    const namespace = this.pick(['shop', ...Object.keys(NAMESPACES)]);
    return {
      metadata: { namespace, name, labels },
      spec: {
        nodeName,
        priorityClassName: this.maybe(30, () => this.pick(['low', 'high', 'polite'])),
        runtimeClassName: this.maybe(8, () => 'sandbox'),
        resources: hasPodResources ? { requests: { cpu: this.pick(['1', '3']), memory: '3Gi' } } : undefined,
        containers: this.some(1, 2, (index) => container(`main-${index}`)),
        initContainers: this.maybe(25, () =>
          this.some(1, 3, (index) => container(`init-${index}`, this.chance(50) ? 'Always' : undefined)),
        ),
        volumes: this.maybe(nodeName ? 60 : 40, () => this.podVolumes(namespace)),
        tolerations: own(40, () => this.some(1, 2, () => this.toleration())),
        nodeSelector: own(10, () => ({ disk: this.pick(['ssd', 'hdd']) })),
        affinity: {
          nodeAffinity: own(18, () => required(this.nodeTerms(20))),
          podAffinity: own(18, podTerms),
          podAntiAffinity: this.maybe(15, podTerms),
        },
        topologySpreadConstraints: own(35, () =>
          this.pick([[HOSTNAME], [ZONE], [HOSTNAME], [ZONE, HOSTNAME]]).map((key) => this.spread(key, labels.app)),
        ),
      },
    };
  }

  unboundClaim() {
    const storageClassName = this.pick(['anywhere', 'zonal', 'northern', 'static']);
    return { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: SIZE } };
  }

  private effect() {
    return this.pick(['NoSchedule', 'NoExecute', 'PreferNoSchedule']);
  }

  private toleration() {
    return this.pick([
      { operator: 'Exists', effect: this.maybe(70, () => this.effect()) },
      { key: CORDON, operator: 'Exists' },
      { key: 'dedicated', operator: 'Exists' },
      { key: 'dedicated', value: this.pick(APPS), effect: this.maybe(50, () => this.effect()) },
    ]);
  }

  private resources() {
    const gpu = this.maybe(5, () => '1');
    const requests = {
      cpu: this.maybe(70, () => this.pick(['0', '100m', '300m', '500m', '1500m'])),
      memory: this.maybe(70, () => this.pick(['256Mi', '1Gi', '1G', '3Gi'])),
      'ephemeral-storage': this.maybe(8, () => '4Gi'),
    };
    return { requests, limits: { [GPU]: gpu } };
  }

  /** Two containers of a pod may not ask for the same port unless they run one after the other. */
  private port(container: string) {
    return {
      containerPort: 8080,
      hostPort: this.maybe(85, () => (container === 'main-0' ? 80 : this.pick([80, 443]))),
      protocol: this.pick(['TCP', 'TCP', 'UDP']),
      hostIP: this.maybe(50, () => this.pick(['0.0.0.0', '192.0.2.1', '192.0.2.2'])),
    };
  }

  private nodeTerms(byNamePercent: number) {
    const expression = () =>
      this.pick([
        { key: ZONE, operator: this.pick(['In', 'NotIn']), values: [this.pick(ZONES)] },
        { key: HOSTNAME, operator: this.pick(['In', 'NotIn']), values: this.some(1, 3, () => this.pick(NODES)) },
        { key: 'disk', operator: this.pick(['Exists', 'DoesNotExist']) },
        { key: 'generation', operator: this.pick(['Gt', 'Lt']), values: ['2'] },
      ]);
    const term = () =>
      this.chance(byNamePercent)
        ? { matchFields: [{ key: 'metadata.name', operator: this.pick(['In', 'NotIn']), values: [this.pick(NODES)] }] }
        : { matchExpressions: this.some(1, 2, expression) };
    return { nodeSelectorTerms: this.some(1, 2, term) };
  }

  private selector(app = this.pick(APPS)) {
    if (this.chance(70)) return { matchLabels: { app } };
    const expression = {
      key: 'app',
      operator: this.pick(['In', 'NotIn']),
      values: this.some(1, 2, () => this.pick(APPS)),
    };
    return this.pick([undefined, {}, { matchExpressions: [expression] }, { matchExpressions: [expression] }]);
  }

  private podTerm() {
    const labelSelector = this.selector();
    return {
      topologyKey: this.pick([HOSTNAME, HOSTNAME, ZONE, 'disk']),
      labelSelector,
      namespaces: this.maybe(25, () => this.some(1, 2, () => this.pick(Object.keys(NAMESPACES)))),
      namespaceSelector: this.maybe(25, () => ({ matchLabels: { team: this.pick([undefined, 'sales', 'platform']) } })),
      [this.pick(['matchLabelKeys', 'mismatchLabelKeys'])]: labelSelector && this.maybe(25, () => ['revision']),
    };
  }

  private spread(topologyKey: string, app: string) {
    const labelSelector = this.selector(this.chance(80) ? app : undefined);
    const isHard = this.chance(90);
    const policy = () => this.maybe(60, () => this.pick(['Honor', 'Ignore']));
    return {
      topologyKey,
      labelSelector,
      maxSkew: this.pick([1, 1, 1, 2]),
      whenUnsatisfiable: isHard ? 'DoNotSchedule' : 'ScheduleAnyway',
      minDomains: this.maybe(isHard ? 25 : 0, () => this.pick([2, 3, 8])),
      nodeAffinityPolicy: policy(),
      nodeTaintsPolicy: policy(),
      matchLabelKeys: labelSelector && this.maybe(25, () => ['revision']),
    };
  }

  /** At most one claim is unbound, since two could compete for one spare volume. */
  private podVolumes(namespace: string) {
    const readOnly = this.chance(50);
    const monitors = this.pick([['one'], ['two'], ['one', 'two']]);
    const claim = (claimName: string) => ({ persistentVolumeClaim: { claimName } });
    const bound = () => claim(boundClaim(namespace, this.below(CLAIMS_PER_NAMESPACE)));
    const disk = [
      { iscsi: { targetPortal: 'portal', iqn: 'iqn.2026-01.com.example:disk', lun: 0, readOnly } },
      { rbd: { monitors, image: 'disk', readOnly } },
      { gcePersistentDisk: { pdName: 'disk', readOnly } },
      { awsElasticBlockStore: { volumeID: 'disk', readOnly } },
    ][this.diskKind];
    const ephemeral = { ephemeral: { volumeClaimTemplate: { spec: this.unboundClaim() } } };
    const sources = this.pick([
      [bound()],
      [bound()],
      [bound(), bound()],
      [disk],
      [disk],
      [claim('unbound')],
      [ephemeral],
    ]);
    return sources.map((source, index) => ({ name: `volume-${index}`, ...source }));
  }
}

/** Creates nodes, volumes, pods that run and pods that wait. With no controllers, it also does their part. */
export async function createCase(client: Client, seed: number) {
  const dice = new Generator(`scheduler ${seed}`);

  for (const { name, labels, spec, allocatable, drivers } of NODES.map((name) => dice.node(name))) {
    await client.create(Nodes, { metadata: { name, labels }, status: { capacity: allocatable, allocatable } });
    // Admission gives every new node the taint not-ready, which this replaces.
    await client.patch(Nodes, { name }, { spec });
    await client.create(CSINodes, { metadata: { name }, spec: { drivers } });
  }

  const createVolume = (name: string, more: object) => {
    const { labels, spec } = dice.volume();
    const csi = { ...spec.csi, volumeHandle: name };
    return client.create(PersistentVolumes, { metadata: { name, labels }, spec: { ...spec, csi, ...more } });
  };
  for (const name of dice.some(0, 2, (index) => `spare-${index}`)) {
    const { storageClassName, accessModes } = dice.unboundClaim();
    await createVolume(name, { storageClassName, accessModes });
    await client.patch(PersistentVolumes, { name }, { status: { phase: 'Available' } }, 'status');
  }
  const singlePodClaims = new Set<string>();
  for (const namespace of Object.keys(NAMESPACES)) {
    await client.create(PersistentVolumeClaims, {
      metadata: { namespace, name: 'unbound' },
      spec: dice.unboundClaim(),
    });
    for (let index = 0; index < CLAIMS_PER_NAMESPACE; index++) {
      const name = boundClaim(namespace, index);
      const accessModes = [dice.pick(['ReadWriteOnce', 'ReadWriteMany', 'ReadWriteOncePod'])];
      if (accessModes.includes('ReadWriteOncePod')) singlePodClaims.add(name);
      await createVolume(name, { accessModes, claimRef: { namespace, name } });
      await client.create(PersistentVolumeClaims, {
        metadata: { namespace, name, annotations: { 'pv.kubernetes.io/bind-completed': 'yes' } },
        spec: { volumeName: name, accessModes, resources: { requests: SIZE } },
      });
    }
  }

  const running = dice.some(8, 24, (index) => dice.pod(`running-${index}`, dice.pick(NODES)));
  // No cluster has two users of a ReadWriteOncePod claim, and the scheduler's preemption counts on that.
  const used = new Set<string>();
  for (const { spec } of running) {
    spec.volumes = spec.volumes?.filter((volume) => {
      const key = 'persistentVolumeClaim' in volume ? volume.persistentVolumeClaim.claimName : '';
      return !singlePodClaims.has(key) || (!used.has(key) && used.add(key));
    });
  }
  const finished = dice.some(2, 2, (index) => dice.pod(`finished-${index}`, dice.pick(NODES)));
  const waiting = dice.some(PROBES, PROBES, (index) => dice.pod(`waiting-${index}`));
  const createPod = async (manifest: (typeof waiting)[number]) => {
    const pod = await client.create(Pods, manifest);
    const { namespace, name } = pod.metadata;
    if (finished.includes(manifest))
      await client.patch(Pods, pod.metadata, { status: { phase: 'Succeeded' } }, 'status');
    for (const volume of pod.spec.volumes?.filter(({ ephemeral }) => ephemeral) ?? []) {
      const ownerReferences = [{ ...ownerReferenceTo(Pods, pod), controller: true }];
      const metadata = { namespace, name: `${name}-${volume.name}`, ownerReferences };
      await client.create(PersistentVolumeClaims, { metadata, spec: volume.ephemeral?.volumeClaimTemplate?.spec });
    }
  };
  await pMap([...running, ...finished, ...waiting], createPod, { concurrency: 8 });
}

// Objects as large as those of a real OpenShift site, where a pod is about 14 KB of JSON. Most of that is the record of
// its field managers, its environment and mounts, and its containers' states.

import { createHash } from 'node:crypto';

export interface Workload {
  namespace: string;
  name: string;
  replicas: number;
  /** Beyond its own name. */
  labels?: Record<string, string>;
  /** Merged over its pods' spec. */
  spec?: object;
}

const CREATED = '2026-01-05T08:00:00Z';
export const HOSTNAME = 'kubernetes.io/hostname';

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex');
const uidOf = (text: string): string => digestOf(text).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
const timeOf = (text: string): string =>
  new Date(Date.parse(CREATED) + (parseInt(digestOf(text).slice(0, 6), 16) % 86_400) * 1000)
    .toISOString()
    .replace('.000', '');

const fields = (names: string[], value: object = {}): object => Object.fromEntries(names.map((name) => [name, value]));

const VARIABLES = times(12, (index) => `SERVICE_SETTING_${index}`);
const MOUNTS = ['config', 'serving-cert', 'trusted-ca', 'kubeconfig', 'kube-api-access'];
const CONDITIONS = ['PodReadyToStartContainers', 'Initialized', 'Ready', 'ContainersReady', 'PodScheduled'];
const CONTAINERS = ['main', 'proxy'];

const managerEntry = (manager: string, fieldsV1: object): object => ({
  manager,
  operation: 'Update',
  apiVersion: 'v1',
  time: CREATED,
  fieldsType: 'FieldsV1',
  fieldsV1,
});

const SPEC_MANAGER = managerEntry('kube-controller-manager', {
  'f:spec': {
    'f:containers': fields(
      CONTAINERS.map((name) => `k:{"name":"${name}"}`),
      {
        ...fields(['.', 'f:args', 'f:image', 'f:imagePullPolicy', 'f:name', 'f:resources', 'f:readinessProbe']),
        'f:env': fields(
          VARIABLES.map((name) => `k:{"name":"${name}"}`),
          fields(['.', 'f:name', 'f:value']),
        ),
        'f:volumeMounts': fields(
          MOUNTS.map((name) => `k:{"mountPath":"/etc/${name}"}`),
          fields(['.', 'f:mountPath', 'f:name']),
        ),
      },
    ),
  },
});

const STATUS_MANAGER = managerEntry('kubelet', {
  'f:status': {
    'f:conditions': fields(
      CONDITIONS.map((type) => `k:{"type":"${type}"}`),
      fields(['.', 'f:lastProbeTime', 'f:lastTransitionTime', 'f:status', 'f:type']),
    ),
  },
});

const volumeMounts = MOUNTS.map((name) => ({ name, mountPath: `/etc/${name}`, readOnly: true }));
const imageOf = ({ name }: Workload): string => `registry.example/apps/${name}@sha256:${digestOf(name)}`;
const hashOf = ({ namespace, name }: Workload): string => digestOf(namespace + name).slice(0, 10);
const replicaSetNameOf = (workload: Workload): string => `${workload.name}-${hashOf(workload)}`;
const selectorOf = ({ name }: Workload): object => ({ matchLabels: { app: name } });

const labelsOf = (workload: Workload): Record<string, string> => ({
  app: workload.name,
  'app.kubernetes.io/name': workload.name,
  'app.kubernetes.io/part-of': workload.namespace,
  'pod-template-hash': hashOf(workload),
  ...workload.labels,
});

function metadataOf(kind: string, namespace: string | undefined, name: string): object {
  const identity = `${kind} ${namespace} ${name}`;
  return { namespace, name, uid: uidOf(identity), resourceVersion: '1', creationTimestamp: timeOf(identity) };
}

const ownedBy = (kind: string, namespace: string, name: string): object[] => [
  { apiVersion: 'apps/v1', kind, name, uid: uidOf(`${kind} ${namespace} ${name}`), controller: true },
];

function specOf(workload: Workload): object {
  const size = parseInt(hashOf(workload).slice(0, 2), 16);
  const probe = { httpGet: { path: '/healthz', port: 8443, scheme: 'HTTPS' }, periodSeconds: 10, failureThreshold: 3 };
  return {
    containers: CONTAINERS.map((name) => ({
      name,
      image: imageOf(workload),
      args: times(8, (index) => `--option-${index}=/etc/config/${workload.name}`),
      env: VARIABLES.map((variable) => ({ name: variable, value: `https://${workload.name}.svc:8443` })),
      ports: [{ name: 'https', containerPort: 8443, protocol: 'TCP' }],
      resources: { requests: { cpu: `${5 + (size % 20)}m`, memory: `${16 + size}Mi` } },
      readinessProbe: probe,
      livenessProbe: probe,
      securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] }, runAsUser: 1000660000 },
      terminationMessagePath: '/dev/termination-log',
      volumeMounts,
    })),
    volumes: MOUNTS.map((name) => ({ name, secret: { secretName: `${workload.name}-${name}`, defaultMode: 420 } })),
    tolerations: ['not-ready', 'unreachable', 'memory-pressure'].map((state) => ({
      key: `node.kubernetes.io/${state}`,
      operator: 'Exists',
      effect: 'NoExecute',
      tolerationSeconds: 300,
    })),
    restartPolicy: 'Always',
    schedulerName: 'default-scheduler',
    terminationGracePeriodSeconds: 30,
    priority: 0,
    ...workload.spec,
  };
}

export const onePerNode = (workload: Workload): object => ({
  podAntiAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: HOSTNAME, labelSelector: selectorOf(workload) }],
  },
});

export function pod(workload: Workload, replica: number, nodeName: string, isReady = true): object {
  const { namespace } = workload;
  const owner = replicaSetNameOf(workload);
  const name = `${owner}-${digestOf(owner + replica).slice(0, 5)}`;
  const startedAt = timeOf(name);
  const network = JSON.stringify({ ip_addresses: ['10.128.2.17/23'], routes: times(9, () => ({ dest: uidOf(name) })) });
  return {
    metadata: {
      ...metadataOf('Pod', namespace, name),
      generateName: `${owner}-`,
      labels: labelsOf(workload),
      annotations: { 'k8s.ovn.org/pod-networks': network, 'k8s.v1.cni.cncf.io/network-status': network },
      ownerReferences: ownedBy('ReplicaSet', namespace, owner),
      managedFields: [SPEC_MANAGER, STATUS_MANAGER],
    },
    spec: { ...specOf(workload), nodeName },
    status: {
      phase: 'Running',
      conditions: CONDITIONS.map((type) => ({
        type,
        status: isReady || !type.endsWith('Ready') ? 'True' : 'False',
        lastProbeTime: null,
        lastTransitionTime: startedAt,
      })),
      containerStatuses: CONTAINERS.map((container) => ({
        name: container,
        state: { running: { startedAt } },
        ready: isReady,
        restartCount: 0,
        image: imageOf(workload),
        imageID: imageOf(workload),
        containerID: `cri-o://${digestOf(name + container)}`,
        volumeMounts,
      })),
    },
  };
}

function controller(kind: string, name: string, workload: Workload, ownerReferences?: object[]): object {
  const { namespace, replicas } = workload;
  const labels = labelsOf(workload);
  return {
    metadata: { ...metadataOf(kind, namespace, name), labels, ownerReferences, managedFields: [SPEC_MANAGER] },
    spec: { replicas, selector: selectorOf(workload), template: { metadata: { labels }, spec: specOf(workload) } },
    status: { replicas, readyReplicas: replicas },
  };
}

export const deployment = (workload: Workload): object => controller('Deployment', workload.name, workload);

export const replicaSet = (workload: Workload): object =>
  controller(
    'ReplicaSet',
    replicaSetNameOf(workload),
    workload,
    ownedBy('Deployment', workload.namespace, workload.name),
  );

export function budget(workload: Workload): object {
  const { namespace, name, replicas } = workload;
  const counts = { expectedPods: replicas, currentHealthy: replicas, desiredHealthy: replicas - 1 };
  return {
    metadata: { ...metadataOf('PodDisruptionBudget', namespace, name), generation: 1 },
    spec: { selector: selectorOf(workload), maxUnavailable: 1 },
    status: { ...counts, observedGeneration: 1, disruptionsAllowed: 1 },
  };
}

export const namespace = (name: string): object => ({ metadata: metadataOf('Namespace', undefined, name) });

export const guest = (name: string): object => ({
  metadata: { ...metadataOf('Node', undefined, name), labels: { [HOSTNAME]: name } },
  spec: { providerID: `kubevirt://${name}` },
  status: {
    allocatable: { cpu: '32', memory: '128Gi', pods: '500' },
    conditions: [{ type: 'Ready', status: 'True', lastTransitionTime: CREATED }],
    images: times(50, (index) => ({ names: [`registry.example/apps/image@sha256:${digestOf(name + index)}`] })),
  },
});

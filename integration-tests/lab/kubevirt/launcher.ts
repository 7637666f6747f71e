import { Nodes, PersistentVolumeClaims, Pods } from '../../../src/api/upstream/kubernetes';
import { MIGRATION_JOB_LABEL } from '../../../src/api/upstream/kubevirt';
import { ownerReferenceTo, type Ref } from '../../../src/api/object';
import type { Manifest } from '../../../src/kube/client';
import type { Cluster } from '../cluster';
import { cpuSelector } from './cpu-labels';
import { CREATED_BY_LABEL, DOMAIN_ANNOTATION, type Instance, Instances, type Migration } from './types';

export const KVM_DEVICE = 'devices.kubevirt.io/kvm';

/** Named after what it was made for, so that a pass that is repeated cannot make a second one. */
export const launcherRef = ({ metadata }: Instance, purpose = metadata.uid): Ref => ({
  namespace: metadata.namespace,
  name: `virt-launcher-${metadata.name}-${purpose.slice(0, 5)}`,
});

export const claimsOf = ({ spec }: Instance): { name: string; claimName: string }[] =>
  (spec.volumes ?? []).flatMap(({ name, dataVolume, persistentVolumeClaim }) => {
    const claimName = dataVolume?.name ?? persistentVolumeClaim?.claimName;
    return claimName ? [{ name, claimName }] : [];
  });

export function launcherPod(cluster: Cluster, vmi: Instance, ref: Ref, spec: object = {}): Manifest {
  const { namespace, name, uid } = vmi.metadata;
  const { domain, nodeSelector, affinity, tolerations, priorityClassName, terminationGracePeriodSeconds } = vmi.spec;
  const { 'kubevirt.io/nodeName': _host, ...labels } = vmi.metadata.labels ?? {};
  const requests = {
    // KubeVirt asks for a tenth of a CPU for each virtual one.
    cpu: domain?.resources?.requests?.cpu ?? `${(domain?.cpu?.cores ?? 1) * 100}m`,
    memory: domain?.resources?.requests?.memory ?? domain?.memory?.guest ?? '1Gi',
    'ephemeral-storage': '50M',
  };
  const volumes = claimsOf(vmi)
    .filter(({ claimName }) => cluster.cache(PersistentVolumeClaims).get({ namespace, name: claimName }))
    .map(({ name, claimName }) => ({ name, persistentVolumeClaim: { claimName } }));
  return {
    metadata: {
      ...ref,
      labels: { ...labels, 'kubevirt.io': 'virt-launcher', [CREATED_BY_LABEL]: uid, 'vm.kubevirt.io/name': name },
      annotations: { [DOMAIN_ANNOTATION]: name, 'descheduler.alpha.kubernetes.io/request-evict-only': '' },
      ownerReferences: [{ ...ownerReferenceTo(Instances, vmi), controller: true, blockOwnerDeletion: true }],
    },
    spec: {
      restartPolicy: 'Never',
      terminationGracePeriodSeconds: (terminationGracePeriodSeconds ?? 30) + 30,
      nodeSelector: { ...nodeSelector, 'kubevirt.io/schedulable': 'true' },
      affinity,
      topologySpreadConstraints: vmi.spec.topologySpreadConstraints,
      tolerations,
      priorityClassName,
      containers: [{ name: 'compute', image: 'virt-launcher', resources: { requests, limits: { [KVM_DEVICE]: '1' } } }],
      volumes: [{ name: 'private', emptyDir: {} }, ...volumes],
      ...spec,
    },
  };
}

export function targetPod(cluster: Cluster, vmi: Instance, migration: Migration, source: Ref): Manifest {
  const { affinity, nodeSelector, domain } = vmi.spec;
  const host = cluster.cache(Nodes).get({ name: vmi.status?.nodeName ?? '' });
  const cpu = cpuSelector(
    domain?.cpu?.model,
    cluster.cache(Pods).get(source)?.spec.nodeSelector,
    host?.metadata.labels,
  );
  const awayFromSource = {
    topologyKey: 'kubernetes.io/hostname',
    labelSelector: { matchLabels: { [CREATED_BY_LABEL]: vmi.metadata.uid } },
  };
  const required = affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
  const podAntiAffinity = {
    ...affinity?.podAntiAffinity,
    requiredDuringSchedulingIgnoredDuringExecution: [...required, awayFromSource],
  };
  const { metadata, spec } = launcherPod(cluster, vmi, launcherRef(vmi, migration.metadata.uid), {
    affinity: { ...affinity, podAntiAffinity },
    nodeSelector: { ...migration.spec.addedNodeSelector, ...nodeSelector, ...cpu, 'kubevirt.io/schedulable': 'true' },
  });
  const labels = { ...metadata.labels, [MIGRATION_JOB_LABEL]: migration.metadata.uid };
  const annotations = { ...metadata.annotations, 'kubevirt.io/migrationJobName': migration.metadata.name };
  return { metadata: { ...metadata, labels, annotations }, spec };
}

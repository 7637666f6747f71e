import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pMap from 'p-map';
import { parseAllDocuments } from 'yaml';
import { type Condition, hasCondition, type KubeObject, resource } from '../../src/api/object';
import type { Manifest } from '../../src/kube/client';
import { messageOf } from '../../src/kube/errors';
import type { Cluster } from './cluster';
import { until } from './wait';

export const Definitions = resource<KubeObject & { status?: { conditions?: Condition[] } }>(
  'apiextensions.k8s.io/v1',
  'CustomResourceDefinition',
);

interface Traits {
  short?: string;
  plural?: string;
  clusterScoped?: true;
  subresources?: object;
  /** Printer columns: heading and JSON path. */
  columns?: Record<string, string>;
}

const PHASE = { Phase: '.status.phase' };
const SCALE = { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' };

const KINDS: Record<string, Record<string, Traits>> = {
  'kubevirt.io/v1': {
    KubeVirt: { short: 'kv' },
    VirtualMachine: { short: 'vm', columns: { Status: '.status.printableStatus' } },
    VirtualMachineInstance: { short: 'vmi', subresources: {}, columns: { ...PHASE, NodeName: '.status.nodeName' } },
    VirtualMachineInstanceMigration: { short: 'vmim', columns: { ...PHASE, VMI: '.spec.vmiName' } },
  },
  'cdi.kubevirt.io/v1beta1': { DataVolume: { short: 'dv', columns: PHASE }, StorageProfile: { clusterScoped: true } },
  'hypershift.openshift.io/v1beta1': {
    HostedCluster: { short: 'hc', columns: { Platform: '.spec.platform.type' } },
    HostedControlPlane: { short: 'hcp' },
    NodePool: { short: 'np', subresources: { status: {}, scale: SCALE }, columns: { Cluster: '.spec.clusterName' } },
  },
  'cluster.x-k8s.io/v1beta1': {
    Cluster: { short: 'cl' },
    Machine: { short: 'ma', columns: { ...PHASE, NodeName: '.status.nodeRef.name' } },
    MachineDrainRule: { short: 'mdr', subresources: {}, columns: { Behavior: '.spec.drain.behavior' } },
    MachineHealthCheck: { short: 'mhc' },
  },
  'infrastructure.cluster.x-k8s.io/v1alpha1': { KubevirtMachine: {} },
  'capi-provider.agent-install.openshift.io/v1beta1': { AgentCluster: {}, AgentMachine: {} },
  'agent-install.openshift.io/v1beta1': { Agent: {}, InfraEnv: {} },
  'extensions.hive.openshift.io/v1beta1': { AgentClusterInstall: { short: 'aci' } },
  'hive.openshift.io/v1': { ClusterDeployment: { short: 'cd' } },
  'metal3.io/v1alpha1': { BareMetalHost: { short: 'bmh' } },
  'k8s.cni.cncf.io/v1': {
    NetworkAttachmentDefinition: {
      short: 'net-attach-def',
      plural: 'network-attachment-definitions',
      subresources: {},
    },
  },
  'nodemaintenance.medik8s.io/v1beta1': { NodeMaintenance: { short: 'nm', clusterScoped: true, columns: PHASE } },
  'console.openshift.io/v1': { ConsolePlugin: { clusterScoped: true, subresources: {} } },
  'config.openshift.io/v1': { Network: { clusterScoped: true, subresources: {} } },
};

export function minimalDefinition(apiVersion: string, kind: string, traits: Traits): Manifest {
  const [group, version] = apiVersion.split('/');
  const { short, plural = `${kind.toLowerCase()}s`, subresources = { status: {} }, columns = {} } = traits;
  return {
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: traits.clusterScoped ? 'Cluster' : 'Namespaced',
      names: { kind, plural, shortNames: short && [short] },
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          subresources,
          schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
          additionalPrinterColumns: [
            ...Object.entries(columns).map(([name, jsonPath]) => ({ name, jsonPath, type: 'string' })),
            { name: 'Age', jsonPath: '.metadata.creationTimestamp', type: 'date' },
          ],
        },
      ],
    },
  };
}

function definitionsIn(dir: string): Manifest[] {
  try {
    const found = readdirSync(dir).flatMap((file): Manifest[] => {
      const read = (): string => readFileSync(join(dir, file), 'utf8');
      if (file.endsWith('.json')) return [JSON.parse(read()) as Manifest];
      return /\.ya?ml$/.test(file) ? parseAllDocuments(read()).map((document) => document.toJS() as Manifest) : [];
    });
    const definitions = found.filter((manifest) => manifest?.kind === Definitions.kind);
    if (definitions.length === 0) throw new Error('it holds no CustomResourceDefinition');
    return definitions;
  } catch (error) {
    throw new Error(`LAB_CRDS names ${dir}, which cannot be used: ${messageOf(error)}`);
  }
}

/** The lab's own definitions of other projects' kinds, each replaced by its namesake in `dir` if there is one. */
export function foreignDefinitions(dir?: string): Manifest[] {
  const own = Object.entries(KINDS).flatMap(([apiVersion, kinds]) =>
    Object.entries(kinds).map(([kind, traits]) => minimalDefinition(apiVersion, kind, traits)),
  );
  const all = [...own, ...(dir ? definitionsIn(dir) : [])];
  return [...new Map(all.map((definition) => [definition.metadata.name, definition])).values()];
}

export async function installDefinitions(cluster: Cluster, definitions: Manifest[]): Promise<void> {
  await pMap(definitions, ({ status: _stale, ...definition }) => cluster.apply(Definitions, definition), {
    concurrency: 2,
  });
  const served = async (): Promise<boolean> =>
    (await cluster.client.list(Definitions)).every((definition) => hasCondition(definition, 'Established'));
  await until('the CustomResourceDefinitions', served, { intervalMs: 250 });
}

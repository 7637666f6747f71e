import { stringify } from 'yaml';
import { version } from '../../../package.json';
import { inVersion, type KubeObject, type Resource } from '../../api/object';
import { LEADER_LEASE, SETTINGS_CONFIG_MAP } from '../../api/ours/installation';
import { GuestMaintenances, HostMaintenances, MaintenancePolicies } from '../../api/ours/maintenance';
import { HybridNodePools, NodePoolMoves } from '../../api/ours/pools';
import { HostRollouts } from '../../api/ours/rollouts';
import { CLUSTER_API_VERSIONS, HostedClusters, Machines, NodePools } from '../../api/upstream/hypershift';
import {
  ConfigMaps,
  Deployments,
  Events,
  Leases,
  Namespaces,
  Nodes,
  Pods,
  Webhooks,
} from '../../api/upstream/kubernetes';
import { Migrations, VirtualMachineInstances, VirtualMachines } from '../../api/upstream/kubevirt';
import { type Client, pathOf, type Selection } from '../../kube/client';
import { ignoring } from '../../kube/errors';
import { checkInstall } from '../check/install';
import { explain } from '../errors';
import type { Session } from '../session';
import { excerpt, scrub } from './redact';

const OURS = { labelSelector: 'app.kubernetes.io/name=guest-drain' };
const MAX_LOG_LINES = 20_000;
const EVENT_FIELDS = ['involvedObject', 'type', 'reason', 'message', 'count', 'lastTimestamp'];

interface Source {
  resource: Resource;
  /** Never a whole spec of another project's kind: a VM's can hold its ignition data, and a webhook's holds its token. */
  fields: string[];
  selection?: Selection;
  file?: string;
}

const sourcesIn = (namespace: string): Source[] => [
  ...[HostRollouts, HostMaintenances, GuestMaintenances, MaintenancePolicies, HybridNodePools, NodePoolMoves].map(
    (resource) => ({ resource, fields: ['spec', 'status'] }),
  ),
  { resource: Events, fields: EVENT_FIELDS, selection: { fieldSelector: 'source=guest-drain' } },
  { resource: Events, fields: EVENT_FIELDS, selection: { namespace }, file: 'install-events' },
  {
    resource: Deployments,
    fields: ['spec.replicas', 'spec.template.spec.containers.image', 'status'],
    selection: { namespace, ...OURS },
  },
  { resource: Pods, fields: ['spec.nodeName', 'status'], selection: { namespace, ...OURS } },
  {
    resource: ConfigMaps,
    fields: ['data'],
    selection: { namespace, fieldSelector: `metadata.name=${SETTINGS_CONFIG_MAP}` },
  },
  { resource: Leases, fields: ['spec'], selection: { namespace, fieldSelector: `metadata.name=${LEADER_LEASE}` } },
  { resource: Webhooks, fields: ['webhooks.name', 'webhooks.failurePolicy'], selection: OURS },
  { resource: Namespaces, fields: [], selection: { labelSelector: 'hypershift.openshift.io/hosted-control-plane' } },
  {
    resource: Nodes,
    fields: ['spec.unschedulable', 'spec.taints', 'status.conditions', 'status.allocatable', 'status.nodeInfo'],
  },
  {
    resource: HostedClusters,
    fields: ['spec.platform.type', 'spec.networking.networkType', 'status.version', 'status.conditions'],
  },
  {
    resource: NodePools,
    fields: [
      'spec.clusterName',
      'spec.replicas',
      'spec.autoScaling',
      'spec.management',
      'spec.nodeDrainTimeout',
      'status',
    ],
  },
  ...CLUSTER_API_VERSIONS.map((one) => ({
    resource: inVersion(Machines, one),
    fields: ['spec.providerID', 'status'],
    file: `machines-${one}`,
  })),
  {
    resource: VirtualMachines,
    fields: [
      'spec.runStrategy',
      'spec.running',
      'status.printableStatus',
      'status.stateChangeRequests',
      'status.conditions',
    ],
  },
  {
    resource: VirtualMachineInstances,
    fields: [
      'spec.evictionStrategy',
      'spec.nodeSelector',
      'status.phase',
      'status.nodeName',
      'status.evacuationNodeName',
      'status.conditions',
    ],
  },
  { resource: Migrations, fields: ['spec.vmiName', 'status.phase', 'status.migrationState.failureReason'] },
];

const toYaml = (value: object): string =>
  stringify(value, (_key, item: unknown) => (typeof item === 'string' ? scrub(item) : item), {
    lineWidth: 0,
    aliasDuplicateObjects: false,
  });

async function readLog(client: Client, { metadata }: KubeObject, previous: boolean): Promise<string> {
  const log = await client.requestText(
    'GET',
    `${pathOf(Pods, metadata)}/log?tailLines=${MAX_LOG_LINES}&previous=${previous}`,
  );
  return scrub(log);
}

export interface Contents {
  files: Map<string, string>;
  /** What could not be read, and why. */
  gaps: string[];
}

/** Takes whatever the user may read, since a broken install is when it is needed. */
export async function gatherContents(session: Session, namespace: string): Promise<Contents> {
  const { client, interrupted } = session;
  const contents: Contents = { files: new Map(), gaps: [] };
  async function add(file: string, read: () => Promise<string | undefined>): Promise<void> {
    interrupted.throwIfAborted();
    const text = await read().catch((error: unknown) => void contents.gaps.push(scrub(`${file}: ${explain(error)}`)));
    if (text !== undefined) contents.files.set(file, text);
  }

  await add('versions.yaml', async () =>
    toYaml({ command: version, kubernetes: await client.request('GET', '/version') }),
  );
  await add('check.yaml', async () => toYaml(await checkInstall(session, namespace)));
  for (const { resource, fields, selection, file = resource.plural } of sourcesIn(namespace)) {
    await add(`objects/${file}.yaml`, async () => {
      const objects = await client.list(resource, selection).catch(ignoring(404));
      return objects && toYaml(objects.map((object) => excerpt(object, fields)));
    });
  }
  // If the pods cannot be listed, the gaps say so already.
  for (const pod of await client.list(Pods, { namespace, ...OURS }).catch(() => [])) {
    await add(`logs/${pod.metadata.name}.log`, () => readLog(client, pod, false));
    if (pod.status?.containerStatuses?.some(({ restartCount }) => restartCount > 0))
      await add(`logs/${pod.metadata.name}.previous.log`, () => readLog(client, pod, true));
  }
  if (contents.gaps.length > 0) contents.files.set('gaps.txt', `${contents.gaps.join('\n')}\n`);
  return contents;
}

import type { Provider } from '../../../api/ours/pool-reasons';
import { BARE_METAL_TAINT } from '../../../api/ours/pools';
import { controlPlaneNamespaceOf } from '../../../api/upstream/hypershift';
import { parseCount, parseObjectName, type Range } from '../../../core/objects/input';
import { parseLabels } from '../../shared/forms/labels';
import { formatTaint, parseImage, parseNamespace, parseNetwork, parsePoolName, parseSize, parseTaints } from '../input';
import { nativeProviderOf } from '../pools';
import type { TenantPools } from '../useTenantPools';

export const NODES: Range = [0, 200];
export const CORES: Range = [1, 512];

/** Lets a field stay empty. */
const optional =
  (parse: (text: string) => string | undefined) =>
  (text: string): string | undefined =>
    text.trim() ? parse(text) : '';

const PARSERS = {
  name: parsePoolName,
  nodes: (text: string) => parseCount(text, NODES),
  /** The VMs', or the Agents' of servers. */
  namespace: parseNamespace,
  cores: (text: string) => parseCount(text, CORES),
  memory: parseSize,
  diskSize: parseSize,
  storageClass: optional(parseObjectName),
  /** Empty is the pod network. */
  network: optional(parseNetwork),
  pullSecretName: optional(parseObjectName),
  /** Picks the hosts of VMs, or the Agents of servers. */
  selector: parseLabels,
  nodeLabels: parseLabels,
  taints: parseTaints,
  releaseImage: optional(parseImage),
};

export type FieldName = keyof typeof PARSERS;

interface Options {
  provider: Provider;
  /** True for the provider that the tenant lacks, which takes a HybridNodePool. */
  isHybrid: boolean;
  keepsPodNetwork: boolean;
}

/** The wizard's fields as they were typed. */
export type PoolForm = Options & Record<FieldName, string>;

export type Settings = Options & { [Name in FieldName]: NonNullable<ReturnType<(typeof PARSERS)[Name]>> };

export const STEP_FIELDS = {
  general: ['name', 'nodes'],
  machines: ['namespace', 'cores', 'memory', 'diskSize', 'storageClass', 'network', 'pullSecretName', 'selector'],
  nodes: ['nodeLabels', 'taints', 'releaseImage'],
} as const satisfies Record<string, FieldName[]>;

const FIELD_NAMES = Object.values(STEP_FIELDS).flat();

export function isValid(form: PoolForm, field: FieldName): boolean {
  const value = PARSERS[field](form[field]);
  // Servers cannot reach the pod network.
  const isRequired = field === 'network' && form.isHybrid && form.provider === 'KubeVirt';
  return isRequired ? Boolean(value) : value !== undefined;
}

/** Undefined while any field has a mistake. */
export function settingsOf(form: PoolForm): Settings | undefined {
  if (!FIELD_NAMES.every((field) => isValid(form, field))) return undefined;
  const { provider, isHybrid, keepsPodNetwork } = form;
  const values = Object.fromEntries(FIELD_NAMES.map((field) => [field, PARSERS[field](form[field])]));
  return { provider, isHybrid, keepsPodNetwork, ...values } as Settings;
}

/** A new pool of VMs starts out like the tenant's first: nodes on different networks may not reach each other. */
export function initialForm({ tenant, pools, report }: TenantPools, provider: Provider): PoolForm {
  const isHybrid = provider !== nativeProviderOf(tenant);
  const sibling = pools.find((pool) => pool.provider === provider && !pool.isMismatched);
  const native = sibling?.nodePool?.spec.platform.kubevirt;
  const hybrid = sibling?.hybrid?.spec;
  const hybridNamespace = hybrid?.kubeVirt?.namespace ?? hybrid?.bareMetal?.agentNamespace;
  const network = native?.additionalNetworks?.[0]?.name ?? hybrid?.kubeVirt?.network ?? '';
  const nativeNamespace = tenant.spec.platform.agent?.agentNamespace ?? controlPlaneNamespaceOf(tenant);
  return {
    provider,
    isHybrid,
    keepsPodNetwork: network !== '' && native !== undefined && native.attachDefaultNetwork !== false,
    name: '',
    nodes: '1',
    namespace: isHybrid ? (hybridNamespace ?? report?.hybrid?.namespaces[0] ?? '') : nativeNamespace,
    cores: '4',
    memory: '16Gi',
    diskSize: isHybrid ? '120Gi' : '32Gi',
    storageClass: '',
    network,
    pullSecretName: '',
    selector: '',
    nodeLabels: '',
    taints: isHybrid && provider === 'BareMetal' ? formatTaint(BARE_METAL_TAINT) : '',
    releaseImage: '',
  };
}

/** Keeps what means the same for both providers. */
export function withProvider(state: TenantPools, form: PoolForm, provider: Provider): PoolForm {
  const { name, nodes, nodeLabels, releaseImage } = form;
  return { ...initialForm(state, provider), name, nodes, nodeLabels, releaseImage };
}

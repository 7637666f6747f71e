import { keyOf } from '../../../api/object';
import { type Agent, Agents } from '../../../api/upstream/agents';
import type { HostedCluster } from '../../../api/upstream/hypershift';
import { NetworkAttachments } from '../../../api/upstream/infrastructure';
import { type StorageClass, StorageClasses } from '../../../api/upstream/kubernetes';
import { useList, type Watch } from '../../shared/cluster/watch';
import { parseNamespace } from '../input';
import type { PoolForm } from './form';

/** What the pickers offer, read with the user's own rights. */
export interface Inventory {
  /** As namespace/name. */
  networks: Watch<string[]>;
  storageClasses: Watch<StorageClass[]>;
  agents: Watch<Agent[]>;
  /** True if the VMs run on another cluster, whose networks and storage cannot be seen from here. */
  isElsewhere: boolean;
}

export const isListed = ({ state }: Watch<unknown>): boolean => state === 'ready' || state === 'stale';

export function useInventory(tenant: HostedCluster, form: PoolForm): Inventory {
  const namespace = parseNamespace(form.namespace);
  const isElsewhere = tenant.spec.platform.kubevirt?.credentials !== undefined;
  const forVMs = form.provider === 'KubeVirt' && !isElsewhere;
  // Multus lets a VM use the networks of its own namespace and of default.
  const own = useList(NetworkAttachments, forVMs && namespace ? { namespace } : null);
  const shared = useList(NetworkAttachments, forVMs && namespace !== 'default' ? { namespace: 'default' } : null);
  const storageClasses = useList(StorageClasses, forVMs ? {} : null);
  const agents = useList(Agents, form.provider === 'BareMetal' && namespace ? { namespace } : null);
  const networks = { ...own, data: [...own.data, ...shared.data].map(({ metadata }) => keyOf(metadata)) };
  return { networks, storageClasses, agents, isElsewhere };
}

import { type Check, HybridNodePools, type ServerChoice } from '../../../api/ours/pools';
import type { Agent } from '../../../api/upstream/agents';
import { choiceAmong, freeAgents, serverSelector } from '../../../core/pools/agents';
import { check } from '../../../core/pools/check-texts';
import { isOnPodNetwork } from '../../../core/pools/networks';
import { nodeChecks, readinessChecks } from '../../../core/pools/preflight';
import { supplyCheck } from '../../../core/pools/preflight-servers';
import { sizeCheck, storageClassOf } from '../../../core/pools/preflight-vms';
import { listOf } from '../../../core/pools/text';
import { useDryRun } from '../../shared/cluster/useDryRun';
import type { TenantPools } from '../useTenantPools';
import type { Settings } from './form';
import { manifestOf } from './manifest';
import { type Inventory, isListed } from './useInventory';

export interface Preflight {
  /** Undefined until they are known. */
  checks?: Check[];
  servers?: ServerChoice;
  /** Why they will not be. */
  error?: string;
}

const freeServersOf = ({ selector }: Settings, { agents }: Inventory): Agent[] =>
  freeAgents(agents.data, serverSelector({ matchLabels: selector }));

function serverChecks(settings: Settings, inventory: Inventory): Check[] {
  const { agents } = inventory;
  if (agents.state === 'notInstalled') return [check('Operators', 'Block', agents.resource.kind)];
  return isListed(agents) ? [supplyCheck(freeServersOf(settings, inventory).length, settings.nodes)] : [];
}

function virtualMachineChecks({ pools }: TenantPools, settings: Settings, inventory: Inventory): Check[] {
  const { name, storageClass, network, keepsPodNetwork } = settings;
  const { storageClasses, isElsewhere } = inventory;
  const machine = { ...settings, rootVolume: { size: settings.diskSize, storageClass: storageClass || undefined } };
  const hasClass = storageClassOf(machine, storageClasses.data) !== undefined;
  const hasServers = pools.some(({ isMixed }) => isMixed);
  const usesPodNetwork = !network || keepsPodNetwork;
  const apart = pools.filter(
    ({ nodePool, provider }) => nodePool && provider === 'KubeVirt' && isOnPodNetwork(nodePool) !== usesPodNetwork,
  );
  return [
    sizeCheck(machine, 'native'),
    ...(isListed(storageClasses) && !isElsewhere ? [check('StorageClass', 'Block', !hasClass && storageClass)] : []),
    ...(hasServers ? [check('RoutableNetwork', 'Block', usesPodNetwork && name)] : []),
    check('SameNetwork', 'Warn', listOf(apart.map((pool) => pool.name))),
  ];
}

/** HyperShift has no dry run that tells anything, so the browser checks what it can see. */
function nativeChecks(state: TenantPools, settings: Settings, inventory: Inventory): Check[] {
  // An ordinary NodePool may be created before its tenant is ready, and waits.
  const readiness = readinessChecks(state.tenant, Date.now()).map((one): Check =>
    one.result === 'Block' ? { ...one, result: 'Warn' } : one,
  );
  return [
    ...readiness,
    ...nodeChecks(settings, state.tenant),
    ...(settings.provider === 'BareMetal'
      ? serverChecks(settings, inventory)
      : virtualMachineChecks(state, settings, inventory)),
  ];
}

/** For a mixed pool it is the controller's, from a dry run that lasts as long as the caller is mounted. */
export function usePreflight(state: TenantPools, settings: Settings | undefined, inventory: Inventory): Preflight {
  const spec = settings?.isHybrid ? manifestOf(state.tenant, settings).spec : undefined;
  const { plan, error } = useDryRun(HybridNodePools, spec, state.tenant.metadata.namespace);
  if (settings && !settings.isHybrid) {
    const servers = choiceAmong(freeServersOf(settings, inventory), settings.nodes);
    return { checks: nativeChecks(state, settings, inventory), servers };
  }
  const checks = plan?.status?.checks;
  const isConnecting = checks?.some(({ id, result }) => id === 'TenantReachable' && result === 'Unknown');
  return { checks: isConnecting ? undefined : checks, servers: plan?.status?.servers, error };
}

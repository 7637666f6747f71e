import { type Check, HybridNodePools } from '../../../api/ours/pools';
import { freeAgents, serverSelector } from '../../../core/pools/agents';
import { check } from '../../../core/pools/check-texts';
import { readinessChecks, releaseCheck } from '../../../core/pools/preflight';
import { storageClassOf } from '../../../core/pools/preflight-vms';
import { useDryRun } from '../../shared/cluster/useDryRun';
import type { TenantPools } from '../useTenantPools';
import type { Settings } from './form';
import { manifestOf } from './manifest';
import { type Inventory, isListed } from './useInventory';

export interface Preflight {
  /** Undefined until they are known. */
  checks?: Check[];
  /** Why they will not be. */
  error?: string;
}

function machineChecks({ pools }: TenantPools, settings: Settings, inventory: Inventory): Check[] {
  const { provider, name, nodes, selector, storageClass, network, keepsPodNetwork } = settings;
  const { agents, storageClasses, isElsewhere } = inventory;
  if (provider === 'BareMetal') {
    const free = freeAgents(agents.data, serverSelector({ matchLabels: selector })).length;
    if (agents.state === 'notInstalled') return [check('Operators', 'Block', agents.resource.kind)];
    return isListed(agents) ? [check('FreeServers', 'Warn', free < nodes && `${free}/${nodes}`)] : [];
  }
  const rootVolume = { size: settings.diskSize, storageClass: storageClass || undefined };
  const hasClass = storageClassOf({ ...settings, rootVolume }, storageClasses.data) !== undefined;
  const hasServers = pools.some(({ hybrid }) => hybrid?.spec.provider === 'BareMetal');
  return [
    ...(isListed(storageClasses) && !isElsewhere ? [check('StorageClass', 'Block', !hasClass && storageClass)] : []),
    ...(hasServers ? [check('RoutableNetwork', 'Block', (!network || keepsPodNetwork) && name)] : []),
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
    releaseCheck(settings.releaseImage || undefined, state.tenant),
    ...machineChecks(state, settings, inventory),
  ];
}

/** For a mixed pool it is the controller's, from a dry run that lasts as long as the caller is mounted. */
export function usePreflight(state: TenantPools, settings: Settings | undefined, inventory: Inventory): Preflight {
  const spec = settings?.isHybrid ? manifestOf(state.tenant, settings).spec : undefined;
  const { plan, error } = useDryRun(HybridNodePools, spec, state.tenant.metadata.namespace);
  if (settings && !settings.isHybrid) return { checks: nativeChecks(state, settings, inventory) };
  const checks = plan?.status?.checks;
  const isConnecting = checks?.some(({ id, result }) => id === 'TenantReachable' && result === 'Unknown');
  return { checks: isConnecting ? undefined : checks, error };
}

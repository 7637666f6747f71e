import { useMemo } from 'react';
import { PROTECTED_LABEL, REACHABLE_LABEL } from '../../api/ours/labels';
import type { Policy } from '../../api/ours/maintenance';
import { Namespaces } from '../../api/upstream/kubernetes';
import { isGated, WATCH_LOST_ANNOTATION } from '../../core/tenants/protection';
import { reachabilityOn } from '../../core/tenants/reachability';
import { useList } from '../shared/cluster/watch';

export type Protection =
  | 'Protected'
  | 'Observe'
  | 'Disabled'
  | 'NotGated'
  | 'WatchLost'
  | 'External'
  | 'NoVirtualMachines'
  | 'Loading'
  | 'Unknown';

/** By the name of each gated namespace, whether its gates can see what they decide from. */
type Gated = Map<string, 'Current' | 'WatchLost'>;

interface Evidence {
  /** The tenant's VMs run on another cluster. */
  isExternal?: boolean;
  /** Undefined here and below means that the viewer cannot read it. */
  setting: Policy['protection'] | undefined;
  vmNamespaces: string[];
  gated: Gated | undefined;
  /** What is missing may yet arrive. */
  isLoading?: boolean;
}

/** Says Protected only on evidence that the gates are in place, never from the policy's wish alone. */
export function protectionOf({ isExternal, setting, vmNamespaces, gated, isLoading }: Evidence): Protection {
  if (isExternal) return 'External';
  if (vmNamespaces.length === 0) return 'NoVirtualMachines';
  if (setting === 'Disabled' || setting === 'Observe') return setting;
  if (gated && !vmNamespaces.every((namespace) => gated.has(namespace))) return 'NotGated';
  if (vmNamespaces.some((namespace) => gated?.get(namespace) === 'WatchLost')) return 'WatchLost';
  if (gated && setting) return 'Protected';
  return isLoading ? 'Loading' : 'Unknown';
}

export function useGatedNamespaces(): Pick<Evidence, 'gated' | 'isLoading'> {
  const { data, state } = useList(Namespaces, { labels: { [PROTECTED_LABEL]: 'true' } });
  return useMemo(() => {
    const gated = data.filter(isGated);
    if (state !== 'ready') return { gated: undefined, isLoading: state === 'loading' };
    const byName: Gated = new Map(
      gated.map(({ metadata: { name, annotations } }) => [
        name,
        annotations?.[WATCH_LOST_ANNOTATION] ? 'WatchLost' : 'Current',
      ]),
    );
    return { gated: byName };
  }, [data, state]);
}

/** By the name of each control-plane namespace whose tenant failed its last probe, the error. */
export function useUnreachable(): Map<string, string | undefined> {
  const { data } = useList(Namespaces, { labels: { [REACHABLE_LABEL]: 'false' } });
  return useMemo(() => new Map(data.map((one) => [one.metadata.name, reachabilityOn(one)?.error])), [data]);
}

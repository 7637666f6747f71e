import { useMemo } from 'react';
import { Namespaces } from '../../api/kubernetes';
import { GATES_REMOVED_ANNOTATION, PROTECTED_LABEL } from '../../api/labels';
import type { Policy } from '../../api/maintenance';
import { useList } from '../shared/watch';

export type Protection = 'Protected' | 'Disabled' | 'NotGated' | 'External' | 'NoVirtualMachines' | 'Unknown';

interface Evidence {
  /** The tenant's VMs run on another cluster. */
  isExternal?: boolean;
  /** Undefined here and below means that the viewer cannot read it. */
  setting: Policy['protection'] | undefined;
  vmNamespaces: string[];
  gated: Set<string> | undefined;
}

/** Says Protected only on evidence that the gates are in place, never from the policy's wish alone. */
export function protectionOf({ isExternal, setting, vmNamespaces, gated }: Evidence): Protection {
  if (isExternal) return 'External';
  if (vmNamespaces.length === 0) return 'NoVirtualMachines';
  if (setting === 'Disabled') return 'Disabled';
  if (gated && !vmNamespaces.every((namespace) => gated.has(namespace))) return 'NotGated';
  return gated && setting ? 'Protected' : 'Unknown';
}

export function useGatedNamespaces(): Set<string> | undefined {
  const { data, state } = useList(Namespaces, { labels: { [PROTECTED_LABEL]: 'true' } });
  return useMemo(() => {
    const gated = data.filter(({ metadata }) => !metadata.annotations?.[GATES_REMOVED_ANNOTATION]);
    return state === 'ready' ? new Set(gated.map(({ metadata }) => metadata.name)) : undefined;
  }, [data, state]);
}

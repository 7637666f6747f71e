import { useMemo } from 'react';
import { SETTINGS_CONFIG_MAP } from '../../../api/ours/installation';
import type { Policy } from '../../../api/ours/maintenance';
import { ConfigMaps } from '../../../api/upstream/kubernetes';
import { DEFAULT_POLICY, effectivePolicy } from '../../../core/tenants/policy';
import { useControllerNamespace } from './useControllerNamespace';
import { useObject } from './watch';

/** The chart's policy defaults; the built-in ones until those can be read. */
export function usePolicyDefaults(): Policy {
  const namespace = useControllerNamespace();
  const settings = useObject(ConfigMaps, namespace ? { namespace, name: SETTINGS_CONFIG_MAP } : undefined);
  const json = settings.data?.data?.policyDefaults;
  return useMemo(() => {
    try {
      return effectivePolicy(DEFAULT_POLICY, JSON.parse(json ?? '{}'));
    } catch {
      return DEFAULT_POLICY;
    }
  }, [json]);
}

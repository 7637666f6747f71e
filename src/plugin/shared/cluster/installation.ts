import { useMemo } from 'react';
import { type KubeObject, resource } from '../../../api/object';
import { SETTINGS_CONFIG_MAP } from '../../../api/ours/labels';
import type { Policy } from '../../../api/ours/maintenance';
import { ConfigMaps } from '../../../api/upstream/kubernetes';
import { DEFAULT_POLICY, effectivePolicy } from '../../../core/tenants/policy';
import { useObject } from './watch';

interface ConsolePlugin extends KubeObject {
  spec: { backend?: { service?: { namespace: string } } };
}

const ConsolePlugins = resource<ConsolePlugin>('console.openshift.io/v1', 'ConsolePlugin');

/** Where the chart was installed. */
export const useControllerNamespace = (): string | undefined =>
  useObject(ConsolePlugins, { name: 'guest-drain' }).data?.spec.backend?.service?.namespace;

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

import type { SetFeatureFlag } from '@openshift-console/dynamic-plugin-sdk';
import {
  type FeatureFlagHookProvider,
  isFeatureFlagHookProvider,
} from '@openshift-console/dynamic-plugin-sdk/lib/extensions/feature-flags';
import { usePluginStore, useResolvedExtensions } from '@openshift/dynamic-plugin-sdk';
import { type ReactNode, useCallback } from 'react';

function FlagHook({ useHandler }: { useHandler: (setFlag: SetFeatureFlag) => void }): null {
  const store = usePluginStore();
  useHandler(useCallback((flag, isOn) => store.setFeatureFlags({ [flag]: isOn }), [store]));
  return null;
}

/** Runs the hooks with which a plugin sets its own flags. */
export function FlagHooks(): ReactNode {
  const [extensions] = useResolvedExtensions<FeatureFlagHookProvider>(isFeatureFlagHookProvider);
  return extensions.map(({ uid, properties }) => <FlagHook key={uid} useHandler={properties.handler} />);
}

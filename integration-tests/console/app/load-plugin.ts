import { isModelFeatureFlag } from '@openshift-console/dynamic-plugin-sdk/lib/extensions/feature-flags';
import type { K8sModel } from '@openshift-console/dynamic-plugin-sdk';
import { getReferenceForModel } from '@openshift-console/dynamic-plugin-sdk/lib/utils/k8s/k8s-ref';
import { type PluginManifest, PluginStore } from '@openshift/dynamic-plugin-sdk';
import i18next, { type ResourceKey } from 'i18next';
import React from 'react';
import * as reactI18next from 'react-i18next';
import * as reactRouter from 'react-router';
import { OLDEST_CONSOLE } from '../../../src/api/ours/installation';
import { PLUGIN_PATH } from '../paths';
import * as sdk from '../sdk';
import { coFetchJSON } from '../sdk/fetch';
import { referenceOf } from '../sdk/references';

const CONSOLE_VERSION = `${OLDEST_CONSOLE}.0`;
const NAMESPACE = 'plugin__guest-drain';

/** One entry of a module federation share scope. */
const shared = (version: string, module: object): object => ({
  [version]: { get: () => () => module, loaded: true, from: 'development-console' },
});

const translateLabels = <T extends PluginManifest>(manifest: T): T =>
  JSON.parse(JSON.stringify(manifest), (_key, value: unknown) =>
    typeof value === 'string' && /^%.+~.+%$/.test(value) ? i18next.t(value.slice(1, -1)) : value,
  );

export async function loadTranslations(language: string): Promise<void> {
  const catalogue = (await coFetchJSON(`${PLUGIN_PATH}/locales/${language}/${NAMESPACE}.json`)) as ResourceKey;
  await i18next.use(reactI18next.initReactI18next).init({
    lng: language,
    resources: { [language]: { [NAMESPACE]: catalogue } },
    nsSeparator: '~',
    keySeparator: false,
    interpolation: { escapeValue: false },
    showSupportNotice: false,
  });
}

/** As consoles from 4.22 do: a build for an older one announces itself by another function, as NAME@VERSION. */
function acceptOlderBuilds(): void {
  const callbacks = window as unknown as Record<string, (id: string, entry: unknown) => void>;
  callbacks.loadPluginEntry = (id, entry) => callbacks.__load_plugin_entry__?.(id.replace(/@.*/, ''), entry);
}

/** Loads the production bundle through its manifest, with the loader that the real console uses. */
export async function loadPlugin(models: K8sModel[]): Promise<PluginStore> {
  const store = new PluginStore({
    loaderOptions: {
      customDependencyResolutions: { '@console/pluginAPI': CONSOLE_VERSION },
      transformPluginManifest: translateLabels,
      sharedScope: {
        '@openshift-console/dynamic-plugin-sdk': shared('4.22.0', sdk),
        react: shared(React.version, React),
        'react-i18next': shared('16.5.8', reactI18next),
        'react-router-dom-v5-compat': shared('7.13.1', reactRouter),
      },
    },
  });
  acceptOlderBuilds();
  await store.loadPlugin(`${PLUGIN_PATH}/plugin-manifest.json`);
  const failure = store.getPluginInfo().find((plugin) => plugin.status === 'failed');
  if (failure) throw new Error(`${failure.errorMessage}: ${String(failure.errorCause)}`);

  const served = new Set(models.map(getReferenceForModel));
  for (const extension of store.getExtensions()) {
    if (!isModelFeatureFlag(extension)) continue;
    store.setFeatureFlags({ [extension.properties.flag]: served.has(referenceOf(extension.properties.model)) });
  }
  return store;
}

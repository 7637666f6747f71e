import { OverlayProvider } from '@openshift-console/dynamic-plugin-sdk/lib/app/modal-support/OverlayProvider';
import { PluginStoreProvider } from '@openshift/dynamic-plugin-sdk';
import { Alert } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { Provider } from 'react-redux';
import { BrowserRouter } from 'react-router';
import { discoverModels } from '../sdk/discovery';
import { createStore } from '../sdk/store';
import './console.css';
import { FlagHooks } from './FlagHooks';
import { loadPlugin, loadTranslations } from './load-plugin';
import { preferences } from './preferences';
import { Shell } from './Shell';

async function start(): Promise<ReactNode> {
  const [models] = await Promise.all([discoverModels(), loadTranslations(preferences.language)]);
  return (
    <Provider store={createStore(models)}>
      <PluginStoreProvider store={await loadPlugin(models)}>
        <FlagHooks />
        <BrowserRouter>
          <OverlayProvider>
            <Shell />
          </OverlayProvider>
        </BrowserRouter>
      </PluginStoreProvider>
    </Provider>
  );
}

document.documentElement.lang = preferences.language;
document.documentElement.classList.toggle('pf-v6-theme-dark', preferences.theme === 'dark');
createRoot(document.getElementById('app') as HTMLElement).render(
  await start().catch((error: Error) => (
    <Alert variant="danger" title="The development console could not start">
      {error.message}
    </Alert>
  )),
);

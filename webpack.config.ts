import { readFileSync } from 'node:fs';
import { ConsoleRemotePlugin } from '@openshift-console/dynamic-plugin-sdk-webpack';
import CopyPlugin from 'copy-webpack-plugin';
import { EsbuildPlugin } from 'esbuild-loader';
import type { Configuration } from 'webpack';
import { OLDEST_CONSOLE } from './src/api/ours/installation';

const { version, description } = JSON.parse(readFileSync('package.json', 'utf8')) as {
  version: string;
  description: string;
};

const exposedModules = {
  // The console loads these four with its own pages, so they must stay small.
  actions: './src/plugin/actions.ts',
  flags: './src/plugin/flags.ts',
  nodeStatus: './src/plugin/host/node-status.tsx',
  templates: './src/plugin/templates.ts',

  FleetPage: './src/plugin/fleet/FleetPage.tsx',
  GuestMaintenancePage: './src/plugin/guest/GuestMaintenancePage.tsx',
  GuestTab: './src/plugin/guest/GuestTab.tsx',
  HostMaintenancePage: './src/plugin/host/HostMaintenancePage.tsx',
  HostTab: './src/plugin/host/HostTab.tsx',
  PolicyPage: './src/plugin/policy/PolicyPage.tsx',
  RolloutPage: './src/plugin/rollouts/RolloutPage.tsx',
  NodePoolsTab: './src/plugin/node-pools/NodePoolsTab.tsx',
};

const config: Configuration = {
  mode: 'production',
  // A plugin has no entry of its own: the console loads the exposed modules as it needs them.
  entry: {},
  output: { chunkFilename: '[name].[contenthash:8].js', clean: true },
  resolve: { extensions: ['.ts', '.tsx', '.js'] },
  module: {
    rules: [
      { test: /\.tsx?$/, loader: 'esbuild-loader', options: { target: 'es2022' } },
      { test: /\.css$/, use: ['style-loader', 'css-loader'], sideEffects: true },
    ],
  },
  optimization: { minimizer: [new EsbuildPlugin({ target: 'es2022' })] },
  performance: false,
  // The console supplies this router, in whichever version it has.
  ignoreWarnings: [/No required version specified.*"react-router-dom-v5-compat"/s],
  plugins: [
    new ConsoleRemotePlugin({
      pluginMetadata: {
        name: 'guest-drain',
        displayName: 'Guest drain',
        version,
        description,
        exposedModules,
        dependencies: { '@console/pluginAPI': `>=${OLDEST_CONSOLE}.0-0` },
      },
    }),
    new CopyPlugin({ patterns: ['locales/*/*.json'] }),
  ],
};

export default config;

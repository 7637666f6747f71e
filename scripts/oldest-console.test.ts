import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { OLDEST_CONSOLE } from '../src/api/ours/installation';

const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));

// A newer SDK makes a bundle that older consoles cannot load, and newer components need styles that they lack.
// PatternFly's range in package.json stays open, so that a newer console's own components are used there.
it.each([
  ['@openshift-console/dynamic-plugin-sdk-webpack', OLDEST_CONSOLE],
  ['@patternfly/react-core', '6.2'],
  ['@patternfly/react-icons', '6.2'],
  ['@patternfly/react-table', '6.2'],
])("the plugin is built with the oldest console's %s, %s", (name, version) => {
  expect(packages[`node_modules/${name}`].version.replace(/\.\d+$/, '')).toBe(version);
});

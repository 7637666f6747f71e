import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const sdkStandIn = fileURLToPath(new URL('src/plugin/testing/sdk.tsx', import.meta.url));

export default defineConfig({
  test: {
    // The default leaves one core idle, which is half of a small CI machine.
    maxWorkers: '100%',
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{src,scripts,integration-tests/lab,integration-tests/console}/**/*.test.ts'],
          exclude: ['src/plugin/**'],
          setupFiles: ['src/core/testing/seed.ts'],
          testTimeout: 60_000,
        },
      },
      {
        resolve: { alias: [{ find: /^@openshift-console\/dynamic-plugin-sdk$/, replacement: sdkStandIn }] },
        test: {
          name: 'plugin',
          include: ['src/plugin/**/*.test.{ts,tsx}'],
          environment: 'jsdom',
          globals: true,
          server: { deps: { inline: [/@patternfly/] } },
          setupFiles: ['src/core/testing/seed.ts'],
          testTimeout: 60_000,
        },
      },
      {
        test: {
          name: 'scenarios',
          include: ['integration-tests/scenarios/**/*.test.ts'],
          globalSetup: [
            'integration-tests/scenarios/support/global-setup.ts',
            // Torn down first, while the labs' audit logs are still there.
            'integration-tests/scenarios/production/rights.ts',
          ],
          // Each worker has a lab of its own, and a borrowed lab serves only one.
          maxWorkers: process.env.LAB_DIR ? 1 : Number(process.env.LABS ?? 2),
          sequence: { groupOrder: 1 },
          testTimeout: 180_000,
          hookTimeout: 300_000,
          expect: { poll: { timeout: 90_000, interval: 150 } },
        },
      },
    ],
  },
});

import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const sdkStandIn = fileURLToPath(new URL('src/plugin/testing/sdk.tsx', import.meta.url));

/** Vitest starts the largest files first. These are small and slow, and would end a run with the other labs idle. */
const SLOW_SCENARIOS = /\/scenarios\/(lab|gates\/(whole-site|host-drain)|differential\/scheduler)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rankOf = ({ moduleId }: TestSpecification): number => (SLOW_SCENARIOS.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rankOf(a) - rankOf(b));
  }
}

export default defineConfig({
  test: {
    // The default leaves one core idle, which is half of a small CI machine.
    maxWorkers: '100%',
    sequence: { sequencer: SlowFirst },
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
        resolve: {
          alias: [
            { find: /^@openshift-console\/dynamic-plugin-sdk$/, replacement: sdkStandIn },
            { find: 'react-router-dom-v5-compat', replacement: 'react-router' },
          ],
        },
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

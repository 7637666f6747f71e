import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CHART, renderChartFiles } from './generate';

test('the chart holds what "npm run generate" would write', async () => {
  const paths = [
    'values.schema.json',
    ...readdirSync(new URL('files/crds', CHART)).map((name) => `files/crds/${name}`),
  ];
  const committed = paths.map((path) => [path, readFileSync(new URL(path, CHART), 'utf8')]);
  expect(Object.fromEntries(committed)).toEqual(Object.fromEntries(await renderChartFiles()));
});

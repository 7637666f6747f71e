import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CRD_FOLDER, renderCrds } from './generate';

test('the chart holds the CRDs that "npm run generate" would write', async () => {
  const committed = readdirSync(CRD_FOLDER).map((name) => [name, readFileSync(new URL(name, CRD_FOLDER), 'utf8')]);
  expect(Object.fromEntries(committed)).toEqual(Object.fromEntries(await renderCrds()));
});

import { readdir, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { z } from 'zod';
import { type Definition, toCustomResourceDefinition } from '../src/api/ours/schemas/definition';
import { chartValues } from './chart-values';

const schemas = new URL('../src/api/ours/schemas/', import.meta.url);
export const CHART = new URL('../charts/guest-drain/', import.meta.url);

/** The chart's generated files, by their path in it. */
export async function renderChartFiles(): Promise<Map<string, string>> {
  const files = new Map([
    [
      'values.schema.json',
      `${JSON.stringify(z.toJSONSchema(chartValues, { target: 'draft-7', io: 'input' }), null, 2)}\n`,
    ],
  ]);
  for (const file of (await readdir(schemas)).filter((name) => !name.includes('.test.'))) {
    const { definition } = (await import(new URL(file, schemas).href)) as { definition?: Definition };
    if (!definition) continue;
    const yaml = stringify(toCustomResourceDefinition(definition), { aliasDuplicateObjects: false, version: '1.1' });
    files.set(
      `files/crds/${definition.resource.plural}.yaml`,
      `# Written by "npm run generate" from src/api/ours/schemas.\n${yaml}`,
    );
  }
  return files;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [name, text] of await renderChartFiles()) await writeFile(new URL(name, CHART), text);
}

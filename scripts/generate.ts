import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { type Definition, toCustomResourceDefinition } from '../src/api/schemas/definition';

const schemas = new URL('../src/api/schemas/', import.meta.url);
export const CRD_FOLDER = new URL('../charts/guest-drain/files/crds/', import.meta.url);

/** The chart's CRD files, by file name. */
export async function renderCrds(): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (const file of (await readdir(schemas)).filter((name) => !name.includes('.test.'))) {
    const { definition } = (await import(new URL(file, schemas).href)) as { definition?: Definition };
    if (!definition) continue;
    const yaml = stringify(toCustomResourceDefinition(definition), { aliasDuplicateObjects: false, version: '1.1' });
    files.set(`${definition.resource.plural}.yaml`, `# Written by "npm run generate" from src/api/schemas.\n${yaml}`);
  }
  return files;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await mkdir(CRD_FOLDER, { recursive: true });
  for (const [name, text] of await renderCrds()) await writeFile(new URL(name, CRD_FOLDER), text);
}

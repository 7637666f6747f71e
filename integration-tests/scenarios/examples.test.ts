import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { useLab } from './support';

const lab = useLab({ plain: true });

/** Only the controller writes these. */
const READ_ONLY_KINDS = ['NodePoolReport'];

const filesIn = (dir: string, suffix: string) =>
  readdirSync(dir).flatMap((name) => (name.endsWith(suffix) ? `${dir}/${name}` : []));

const read = (file: string) => readFileSync(file, 'utf8');

const manifestsIn = (text: string, file: string) =>
  parseAllDocuments(text).map((document) => {
    expect(document.errors, file).toEqual([]);
    return { file, manifest: document.toJS() };
  });

/** A page's other YAML is a fragment, or the chart's values. */
const manifestsOnPage = (page: string) =>
  [...read(page).matchAll(/^ *```yaml\n([^]*?)^ *```/gm)]
    .flatMap(([, text]) => manifestsIn(text!, page))
    .filter(({ manifest }) => manifest.apiVersion?.startsWith('guestdrain.io/'));

test('the API server accepts every example in the manual, and every kind has one', async () => {
  const examples = filesIn('docs/examples', '.yaml').flatMap((file) => manifestsIn(read(file), file));
  const onPages = ['README.md', ...filesIn('docs', '.md')].flatMap(manifestsOnPage);
  expect(onPages).not.toEqual([]);

  for (const { file, manifest } of [...examples, ...onPages]) {
    const applied = lab.management.applyText(manifest, '--dry-run=server', '--validate=strict');
    await expect.soft(applied, `${manifest.kind} in ${file}`).resolves.toContain('(server dry run)');
  }

  const kinds = filesIn('charts/guest-drain/files/crds', '.yaml').map((file) => parse(read(file)).spec.names.kind);
  expect(new Set([...examples.map(({ manifest }) => manifest.kind), ...READ_ONLY_KINDS])).toEqual(new Set(kinds));
});

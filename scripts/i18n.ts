import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

export type Catalogue = Record<string, string>;

const root = new URL('../', import.meta.url);
const sources = new URL('src/plugin/', root);
const fileOf = (language: string): URL => new URL(`locales/${language}/plugin__guest-drain.json`, root);

export const readCatalogue = (language: string): Catalogue => JSON.parse(readFileSync(fileOf(language), 'utf8'));

/** Each `t('text')`. With a count the text is the plural, and `defaultValue_one` gives the singular. */
export function extractCalls(name: string, code: string): [key: string, english: string][] {
  const entries: [string, string][] = [];
  const visit = (node: ts.Node): void => {
    ts.forEachChild(node, visit);
    if (!ts.isCallExpression(node) || node.expression.getText() !== 't') return;
    const [key, options] = node.arguments;
    if (!key || !ts.isStringLiteralLike(key)) throw new Error(`${name}: ${node.getText()} needs a literal text`);

    const properties = options && ts.isObjectLiteralExpression(options) ? [...options.properties] : [];
    const option = (wanted: string): ts.Node | undefined => properties.find((it) => it.name?.getText() === wanted);
    if (!option('count')) return void entries.push([key.text, key.text]);
    const singular = option('defaultValue_one')?.getLastToken();
    if (!singular || !ts.isStringLiteralLike(singular))
      throw new Error(`${name}: "${key.text}" needs defaultValue_one`);
    entries.push([`${key.text}_one`, singular.text], [`${key.text}_other`, key.text]);
  };
  visit(ts.createSourceFile(name, code, ts.ScriptTarget.Latest, true));
  return entries;
}

export function extractEnglish(): Catalogue {
  const calls = readdirSync(sources, { recursive: true, encoding: 'utf8' })
    .filter((name) => /(?<!\.test)\.tsx?$/.test(name))
    .flatMap((name) => extractCalls(name, readFileSync(new URL(name, sources), 'utf8')));
  const extensions = readFileSync(new URL('console-extensions.json', root), 'utf8');
  const labels = [...extensions.matchAll(/"%plugin__guest-drain~(.+?)%"/g)].map(([, text = '']) => [text, text]);
  return Object.fromEntries([...calls, ...labels].sort(([a = ''], [b = '']) => (a < b ? -1 : 1)));
}

/** Japanese has no singular form. */
export const japaneseKeysOf = (english: Catalogue): string[] =>
  Object.keys(english).filter((key) => !key.endsWith('_one'));

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const write = (language: string, catalogue: object): void =>
    writeFileSync(fileOf(language), `${JSON.stringify(catalogue, null, 2)}\n`);
  const english = extractEnglish();
  const japanese = readCatalogue('ja');
  const keys = japaneseKeysOf(english);
  write('en', english);
  write('ja', Object.fromEntries(keys.map((key) => [key, japanese[key]])));

  const missing = keys.filter((key) => !japanese[key]);
  if (missing.length > 0) console.log(`Add these to locales/ja:\n${missing.join('\n')}`);
}

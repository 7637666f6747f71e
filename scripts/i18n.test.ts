import { expect, test } from 'vitest';
import { extractCalls, extractEnglish, japaneseKeysOf, readCatalogue } from './i18n';

const english = extractEnglish();
const japanese = readCatalogue('ja');
const placeholdersOf = (text) => [...new Set(text.match(/{{.*?}}/g))].sort();

test('the English catalogue is what "npm run i18n" would write', () => {
  expect(readCatalogue('en')).toEqual(english);
});

test('every text has a Japanese translation, and none is left over', () => {
  expect(Object.keys(japanese)).toEqual(japaneseKeysOf(english));
  expect(Object.values(japanese)).not.toContain('');
});

test('translations keep their placeholders', () => {
  for (const [key, text] of Object.entries(japanese)) expect(placeholdersOf(text), key).toEqual(placeholdersOf(key));
});

test('no text holds the tilde at which the console splits off a namespace', () => {
  expect(Object.keys(english).filter((key) => key.includes('~'))).toEqual([]);
});

test('a count gives both plural forms, and texts that cannot be extracted are refused', () => {
  expect(extractCalls('a.ts', "t('{{count}} pods', { count, defaultValue_one: 'One pod' })")).toEqual([
    ['{{count}} pods_one', 'One pod'],
    ['{{count}} pods_other', '{{count}} pods'],
  ]);
  expect(() => extractCalls('a.ts', "t('{{count}} pods', { count })")).toThrow('needs defaultValue_one');
  expect(() => extractCalls('a.ts', 't(reason)')).toThrow('needs a literal text');
});

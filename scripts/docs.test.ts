import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const PAGES = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))];

/** A page without its code blocks, whose comments look like headings. */
const proseOf = (page: string): string => readFileSync(page, 'utf8').replace(/^ *```[^]*?^ *```/gm, '');

/** As GitHub makes them from headings. */
const anchorsOf = (page: string): string[] =>
  [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading = '']) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const relativeLinksOf = (page: string): string[] =>
  [...proseOf(page).matchAll(/\]\((?![a-z]+:)([^)]+)\)/g)].map(([, link = '']) => link);

function isBroken(link: string, from: string): boolean {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(from), path) : from;
  return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
}

test.each(PAGES)('every link in %s leads to a file and a heading that exist', (page) => {
  expect(relativeLinksOf(page).filter((link) => isBroken(link, page))).toEqual([]);
});

test("every alert's runbook is a heading that exists", () => {
  const alerts = readFileSync('charts/guest-drain/files/alerts.yaml', 'utf8');
  const links = [...alerts.matchAll(/runbook: (\S+)/g)].map(([, link = '']) => link);
  expect(links).not.toEqual([]);
  expect(links.filter((link) => isBroken(link, 'README.md'))).toEqual([]);
});

test('the README leads to every page', () => {
  expect(PAGES.slice(1).filter((page) => !relativeLinksOf('README.md').includes(page))).toEqual([]);
});

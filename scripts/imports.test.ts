import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { expect, it } from 'vitest';

type Graph = Map<string, string[]>;

/** Each source file below `root`, with those that it imports. An import of types alone counts too. */
function importsBelow(root: string): Graph {
  const names = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((name) => /\.tsx?$/.test(name));
  const files = new Set(names.map((name) => join(root, name)));
  const importsOf = (file: string) =>
    ts
      .preProcessFile(readFileSync(file, 'utf8'))
      .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
      .flatMap(({ fileName }) => ['.ts', '.tsx', '/index.ts'].map((end) => join(dirname(file), fileName) + end))
      .filter((candidate) => files.has(candidate));
  return new Map([...files].map((file) => [file, importsOf(file)]));
}

function circlesIn(graph: Graph): string[] {
  const seen = new Set<string>();
  const visit = (file: string, path: string[]): string[] => {
    if (path.includes(file)) return [[...path.slice(path.indexOf(file)), file].join(' > ')];
    if (seen.has(file)) return [];
    seen.add(file);
    return graph.get(file)!.flatMap((next) => visit(next, [...path, file]));
  };
  return [...graph.keys()].flatMap((file) => visit(file, []));
}

it('no files of the product import each other in a circle', () => {
  const graph = importsBelow('src');
  expect(graph.get('src/core/guests/plan.ts')).toContain('src/core/requests/plan.ts');
  expect(circlesIn(graph)).toEqual([]);
});

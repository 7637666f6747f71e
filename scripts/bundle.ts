import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const PROGRAMS = { controller: 'src/controller/main.ts', cli: 'src/cli/main.ts', lab: 'integration-tests/lab/main.ts' };

/** Bundles dist/controller.cjs, dist/cli.cjs and dist/lab.cjs. One that would not change is left alone, date included. */
export async function bundlePrograms(): Promise<void> {
  const { outputFiles } = await build({
    entryPoints: PROGRAMS,
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    bundle: true,
    platform: 'node',
    format: 'cjs',
    target: 'node20',
    // Node keeps quiet about what packages in node_modules use, but not once they are bundled. Logs must stay JSON.
    banner: { js: '#!/usr/bin/env node\n"use strict";process.noDeprecation = true;' },
    // V8 keeps the source in memory. Names stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    write: false,
  });
  mkdirSync('dist', { recursive: true });
  for (const { path, contents } of outputFiles) {
    if (existsSync(path) && readFileSync(path).equals(contents)) continue;
    // A running lab may start the controller at any moment, and two test files may bundle at once.
    const draft = `${path}.${process.pid}`;
    writeFileSync(draft, contents, { mode: 0o755 });
    renameSync(draft, path);
  }
}

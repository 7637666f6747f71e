import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { bundlePrograms } from '../../../scripts/bundle';
import { findBinaries } from '../../lab/control-plane/binaries';
import { stopLab } from '../../lab/launch';

declare module 'vitest' {
  interface ProvidedContext {
    /** Each worker starts its lab below this directory when it first needs one. */
    labs: { root: string; runner: number };
  }
}

export default async function setUp(project: TestProject) {
  await Promise.all([bundlePrograms(), findBinaries()]);
  project.onTestsRerun(bundlePrograms);
  const root = mkdtempSync(join(tmpdir(), 'guest-drain-scenarios-'));
  project.provide('labs', { root, runner: process.pid });

  return async () => {
    await Promise.all(readdirSync(root).map((name) => stopLab(join(root, name))));
    if (process.exitCode && readdirSync(root).length > 0) console.log(`The labs' logs are kept in ${root}.`);
    else rmSync(root, { recursive: true });
  };
}

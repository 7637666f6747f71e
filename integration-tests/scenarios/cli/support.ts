import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { GuestMaintenances, HostMaintenances } from '../../../src/api/ours/maintenance';
import { HostRollouts } from '../../../src/api/ours/rollouts';
import type { Resource } from '../../../src/api/object';
import type { Lab } from '../support';

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'guest-drain-cli-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** The names of every request there is, dry runs included. */
export async function requestNames({ management }: Lab) {
  const kinds: Resource[] = [HostRollouts, HostMaintenances, GuestMaintenances];
  return (await Promise.all(kinds.map((kind) => management.list(kind)))).flat().map(({ metadata }) => metadata.name);
}

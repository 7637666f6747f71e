import { spawn } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { request } from 'undici';
import type { Commands } from './control';
import type { Outage } from './outages';
import { LAB_FILE, type LabFile, LEDGER_FILE, occupantOf, OUTAGES_FILE } from './site';
import { until } from './wait';
import type { LedgerEntry } from './witness';

// For programs that use a lab from outside: scenarios, browser tests and benchmarks.

export const readLabFile = (dir: string): LabFile => JSON.parse(readFileSync(join(dir, LAB_FILE), 'utf8')) as LabFile;

const readLines = <T>(file: string): T[] =>
  readFileSync(file, 'utf8')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line) as T);

export const readLedger = (dir: string): LedgerEntry[] => readLines(join(dir, LEDGER_FILE));
export const readOutages = (dir: string): Outage[] => readLines(join(dir, OUTAGES_FILE));

/** Starts dist/lab.cjs, which ends with the process `owner` at the latest, and resolves when it is ready. */
export async function launchLab(dir: string, args: string[], owner = process.pid): Promise<LabFile> {
  mkdirSync(dir, { recursive: true });
  const outputFile = join(dir, 'output.log');
  const output = openSync(outputFile, 'w');
  const child = spawn(process.execPath, ['dist/lab.cjs', `--dir=${dir}`, `--exit-with=${owner}`, ...args], {
    detached: true,
    stdio: ['ignore', output, output],
  });
  closeSync(output);
  child.unref();

  const hasEnded = (): boolean => child.exitCode !== null || child.signalCode !== null;
  const isReady = (): boolean => existsSync(join(dir, LAB_FILE)) && readLabFile(dir).pid === child.pid;
  await until('the lab', () => hasEnded() || isReady(), { timeoutMs: 900_000 });
  if (hasEnded()) throw new Error(`The lab did not start:\n${readFileSync(outputFile, 'utf8')}`);
  return readLabFile(dir);
}

export async function stopLab(dir: string): Promise<void> {
  const pid = occupantOf(dir);
  if (pid) process.kill(pid, 'SIGTERM');
  await until('the lab to stop', () => !occupantOf(dir));
}

export async function command<Name extends keyof Commands>(
  dir: string,
  name: Name,
  options: object = {},
): Promise<Awaited<ReturnType<Commands[Name]>>> {
  const url = `${readLabFile(dir).control}/${name}`;
  const { statusCode, body } = await request(url, {
    method: 'POST',
    body: JSON.stringify(options),
    headersTimeout: 0,
    reset: true,
  });
  const answer = await body.json();
  if (statusCode !== 200) throw new Error(`The lab's ${name} failed: ${(answer as { message: string }).message}`);
  return answer as Awaited<ReturnType<Commands[Name]>>;
}

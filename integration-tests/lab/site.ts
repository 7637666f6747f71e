import { setMaxListeners } from 'node:events';
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Serving } from './cluster-api/serving';
import type { Binaries } from './control-plane/binaries';
import { Ports } from './control-plane/ports';
import { isAlive, Processes } from './control-plane/processes';
import type { User } from './users';

/** What one lab has of this machine. */
export interface Site {
  /** The package: it holds dist and charts. */
  root: string;
  dir: string;
  stateDir: string;
  binaries: Binaries;
  ports: Ports;
  processes: Processes;
  signal: AbortSignal;
  log(message: string): void;
  close(): Promise<void>;
}

/** DIR/lab.json, which exists while the lab is ready. */
export interface LabFile {
  kubectl: string;
  /** The kubectl plugin. Its folder is made to go on PATH: it also has kubectl, and the plugin's completion. */
  cli: string;
  /** The development console; null under --no-ui. */
  url: string | null;
  management: string;
  /** A kubeconfig for each user of the management cluster. */
  users: Record<User, string>;
  guests: Record<string, string>;
  controller: {
    pids: number[];
    /** The leader's, or any replica's while there is no leader. */
    metrics: string | null;
    replicas: { pod: string; host: string; pid: number; metrics: string; webhook: string; log: string }[];
  };
  clusterApi: Serving;
  helm: string;
  /** Takes the commands of control.ts. */
  control: string;
  pid: number;
}

export const LAB_FILE = 'lab.json';
export const LEDGER_FILE = 'ledger.jsonl';
export const OUTAGES_FILE = 'outages.jsonl';
export const AUDIT_FILE = 'audit.jsonl';
const PID_FILE = 'lab.pid';
export const LOG_DIR = 'lab-logs';
export const STATE_DIR = 'lab-state';
export const BIN_DIR = 'lab-bin';
export const CLI = 'kubectl-guest_drain';

/** The process id of the lab that is running in this directory, if one is. */
export function occupantOf(dir: string): number | undefined {
  const file = join(dir, PID_FILE);
  const pid = existsSync(file) ? Number(readFileSync(file, 'utf8')) : 0;
  return pid > 0 && isAlive(pid) ? pid : undefined;
}

export async function openSite(root: string, dir: string, binaries: Binaries): Promise<Site> {
  const occupant = occupantOf(dir);
  if (occupant) throw new Error(`A lab (process ${occupant}) is already running in ${dir}; choose another --dir.`);

  // The directory may be the user's own, so only what a lab writes is ever removed.
  const remove = (...names: string[]): void =>
    names.forEach((name) => rmSync(join(dir, name), { recursive: true, force: true }));
  remove(LAB_FILE, LOG_DIR, STATE_DIR, BIN_DIR);
  for (const name of [LOG_DIR, STATE_DIR, BIN_DIR]) mkdirSync(join(dir, name), { recursive: true });
  const programs = {
    kubectl: binaries.kubectl,
    [CLI]: join(root, 'dist', 'cli.cjs'),
    'kubectl_complete-guest_drain': join(root, 'bin', 'kubectl_complete-guest_drain'),
  };
  for (const [name, path] of Object.entries(programs)) symlinkSync(resolve(path), join(dir, BIN_DIR, name));
  writeFileSync(join(dir, PID_FILE), String(process.pid));
  for (const name of [LEDGER_FILE, OUTAGES_FILE]) writeFileSync(join(dir, name), '');

  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const processes = new Processes(join(dir, LOG_DIR));
  return {
    root,
    dir,
    stateDir: join(dir, STATE_DIR),
    binaries,
    ports: await Ports.reserve(),
    processes,
    signal: stopping.signal,
    log: (message) => appendFileSync(join(dir, LOG_DIR, 'lab.log'), `${new Date().toISOString()} ${message}\n`),
    async close() {
      stopping.abort();
      await processes.stopAll();
      remove(LAB_FILE, STATE_DIR, BIN_DIR, PID_FILE);
    },
  };
}

import { readFileSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { parse } from 'yaml';
import { version } from '../../package.json';
import { messageOf } from '../../src/kube/errors';
import { type CapiVersions, parseVersions } from './cluster-api/serving';
import { findBinaries } from './control-plane/binaries';
import { isFree } from './control-plane/ports';
import { isAlive } from './control-plane/processes';
import { checkRoom, DEFAULT_SIZE, HOST_RANGE, type Size, WORKER_RANGE } from './fixture/size';
import { startLab } from './lab';
import { parseLag } from './product/watch-lag';
import { BIN_DIR, type LabFile, LEDGER_FILE, LOG_DIR, occupantOf, openSite, type Site } from './site';

const DEFAULT_DIR = '.lab';
const DEFAULT_PORT = 9000;

interface Flags extends Size {
  dir?: string;
  port?: number;
  ui: boolean;
  product: boolean;
  values?: object;
  clusterApi?: CapiVersions;
  watchLag?: number;
  exitWith?: number;
}

const wholeNumber =
  (min: number, max: number) =>
  (text: string): number => {
    if (/^\s*\d+\s*$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };

/** Has commander name the flag whose value `read` refuses. */
const argument =
  <T>(read: (text: string) => T) =>
  (text: string): T => {
    try {
      return read(text);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };

const valuesIn = (file: string): object => ({ ...(parse(readFileSync(file, 'utf8')) as object) });

async function consolePort({ ui, port }: Flags): Promise<number | undefined> {
  if (!ui) return undefined;
  if (port === undefined) return (await isFree(DEFAULT_PORT)) ? DEFAULT_PORT : 0;
  if (await isFree(port)) return port;
  throw new Error(`Port ${port} is in use; choose another --port.`);
}

const fromHere = (path: string): string => (path.startsWith(process.cwd() + sep) ? relative('.', path) : path);

function welcome({ url, management, users, guests }: LabFile, dir: string): string {
  const rows = [
    ...(url ? [['Console', url]] : []),
    ...Object.entries(guests).map(([name, file]) => [name, `kubectl --kubeconfig ${fromHere(file)} get nodes`]),
    ['Users', Object.values(users).map(fromHere).join(', ')],
    ['Ledger', fromHere(join(dir, LEDGER_FILE))],
    ['Logs', fromHere(join(dir, LOG_DIR))],
  ];
  return [
    '',
    ...rows.map(([label = '', value]) => `  ${label.padEnd(12)}${value}`),
    '',
    'In another terminal:',
    '',
    `  export PATH="${join(dir, BIN_DIR)}:$PATH" KUBECONFIG="${management}"`,
    '  kubectl guest-drain check',
    '',
    'Press Ctrl-C to stop.',
  ].join('\n');
}

let site: Site | undefined;
let stopping: Promise<never> | undefined;

function stop(code: number): void {
  stopping ??= Promise.resolve(site?.close()).then(() => process.exit(code));
}

async function main(): Promise<void> {
  const flags = new Command('guest-drain-lab')
    .version(version)
    .description('Runs guest-drain on real Kubernetes control planes with simulated machines, until interrupted.')
    .option('--dir <dir>', `where lab.json, kubeconfigs, logs and the ledger go (default: ${DEFAULT_DIR})`)
    .option(
      '--port <port>',
      `of the development console (default: ${DEFAULT_PORT}, or any if that is taken)`,
      wholeNumber(0, 65_535),
    )
    .option(
      '--hosts <count>',
      'how many hosts the management cluster has',
      wholeNumber(...HOST_RANGE),
      DEFAULT_SIZE.hosts,
    )
    .option(
      '--workers <count>',
      'how many VMs each of the two KubeVirt tenants has',
      wholeNumber(...WORKER_RANGE),
      DEFAULT_SIZE.workers,
    )
    .option('--no-ui', 'leave out the development console')
    .option('--no-product', 'leave out the controller and its gates')
    .option('--values <file>', 'more values for the chart', argument(valuesIn))
    .option(
      '--cluster-api <versions>',
      'those to serve, the stored one first, such as v1beta2,v1beta1 (default: v1beta1)',
      argument(parseVersions),
    )
    .addOption(
      new Option(
        '--watch-lag <delay>',
        "delay the events of each of the controller's watches by up to this, such as 250ms",
      )
        .env('WATCH_LAG')
        .argParser(argument(parseLag)),
    )
    .option('--exit-with <pid>', 'stop when this process has ended', wholeNumber(0, 2 ** 31))
    .addHelpText('after', "\nLAB_CRDS=DIR swaps in real CustomResourceDefinitions for the lab's minimal ones.")
    .parse()
    .opts<Flags>();
  const size = { hosts: flags.hosts, workers: flags.workers };
  checkRoom(size);

  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop(0));
  const { exitWith } = flags;
  if (exitWith) setInterval(() => isAlive(exitWith) || stop(0), 1000);

  const port = await consolePort(flags);
  const binaries = await findBinaries();
  const dir = resolve(flags.dir ?? (occupantOf(DEFAULT_DIR) ? join(DEFAULT_DIR, String(process.pid)) : DEFAULT_DIR));
  // This file runs as dist/lab.cjs.
  site = await openSite(resolve(__dirname, '..'), dir, binaries);
  process.on('unhandledRejection', (error) => site?.log(`unhandled: ${messageOf(error)}`));

  const startedAt = performance.now();
  const progress = (message: string): void =>
    console.log(`[${((performance.now() - startedAt) / 1000).toFixed(0).padStart(3)} s] ${message}`);
  const installation = { values: flags.values ? [flags.values] : [], active: flags.product };
  const lab = await startLab(site, {
    port,
    size,
    installation,
    capiVersions: flags.clusterApi ?? ['v1beta1'],
    crdDir: process.env.LAB_CRDS,
    watchLagMs: flags.watchLag ?? 0,
    seed: process.env.SEED ?? '1',
    progress,
  });
  progress('The lab is ready');
  console.log(welcome(lab, dir));
}

main().catch((error: unknown) => {
  if (!stopping) console.error(messageOf(error));
  stop(1);
});

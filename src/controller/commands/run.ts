import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { createGates } from '../admission/gates';
import { createAdmissionHandler } from '../admission/handler';
import { admitRequest } from '../admission/requests';
import { loadConfig } from '../config';
import type { Context } from '../context';
import { lead } from '../leader';
import { createTlsServer, listen, onFileChange } from '../serving';
import { registerGauges } from '../telemetry/gauges';
import { createTelemetryServer } from '../telemetry/server';
import { createReplica, type ReplicaOptions } from './replica';

export interface RunOptions extends ReplicaOptions {
  config?: string;
  tlsDir?: string;
  tokenFile?: string;
  bindAddress: string;
  webhookPort: number;
  metricsPort: number;
}

/** Every replica serves the gates; the one that holds the Lease also does the work. */
export async function run(options: RunOptions): Promise<void> {
  const { tlsDir, tokenFile, bindAddress } = options;
  if ((tlsDir === undefined) !== (tokenFile === undefined)) throw new Error('--tls-dir and --token-file go together');

  const stop = new AbortController();
  const { context, election, synced } = await createReplica(options, loadConfig(options.config), stop.signal);
  const { log, fleet, config, metrics } = context;

  let whyNotReady: string | undefined = 'the management cluster has not been listed yet';
  registerGauges(context, { isReady: () => !whyNotReady, isLeading: () => election.isLeading });
  const metricsPort = await listen(
    createTelemetryServer(metrics.registry, () => whyNotReady),
    bindAddress,
    options.metricsPort,
  );
  await synced;

  if (tlsDir && tokenFile) await serveAdmission({ ...options, tlsDir, tokenFile }, context);
  else log.warn('without --tls-dir this replica serves no gates');
  whyNotReady = undefined;
  const notInstalled = fleet.all.filter(({ served }) => !served).map(({ resource }) => resource.plural);
  log.info({ identity: options.identity, metricsPort, notInstalled }, 'ready');

  for (const name of ['SIGTERM', 'SIGINT']) process.once(name, () => stop.abort());
  await election.run(stop.signal, () => {
    log.info('leading');
    lead(context);
  });

  whyNotReady = 'shutting down';
  log.info('stopping');
  // API servers keep calling until the Service has forgotten us.
  if (tlsDir) await setTimeout(config.shutdownDelay);
}

function readToken(file: string): string {
  const token = readFileSync(file, 'utf8').trim();
  if (!/^[\w-]{16,}$/.test(token)) throw new Error(`the token in ${file} must be 16 or more letters, digits or dashes`);
  return token;
}

async function serveAdmission(
  options: RunOptions & { tlsDir: string; tokenFile: string },
  context: Context,
): Promise<void> {
  let token = readToken(options.tokenFile);
  onFileChange([options.tokenFile], context.log, () => (token = readToken(options.tokenFile)));
  const handler = createAdmissionHandler(
    { ...createGates(context), requests: (review) => admitRequest(review, context) },
    () => token,
    context,
  );
  await listen(createTlsServer(options.tlsDir, context.log, handler), options.bindAddress, options.webhookPort);
}

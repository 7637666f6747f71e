import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { createAdmissionServer } from '../admission/server';
import { recordObservedVMs } from '../guests/observe';
import { loadConfig } from '../runtime/config';
import { lead } from './leader';
import { watchOffSwitch } from '../admission/off-switch';
import { giveBackMemoryWhenQuiet, limitHeapGrowth } from '../runtime/memory';
import { listen } from '../runtime/serving';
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

/** For the calls that are under way when a replica stops. */
const LAST_CALLS_MS = 3000;

/** Every replica serves the gates; the one that holds the Lease also does the work. */
export async function run(options: RunOptions): Promise<void> {
  const { tlsDir, tokenFile, bindAddress } = options;
  if ((tlsDir === undefined) !== (tokenFile === undefined)) throw new Error('--tls-dir and --token-file go together');

  limitHeapGrowth();
  giveBackMemoryWhenQuiet();
  const stop = new AbortController();
  for (const name of ['SIGTERM', 'SIGINT']) process.once(name, () => stop.abort(name));
  const stopped = once(stop.signal, 'abort');
  const config = loadConfig(options.config);
  const { context, unfenced, election, synced } = await createReplica(options, config, stop.signal);
  const { log, management, metrics } = context;

  let whyNotReady: string | undefined = 'the management cluster has not been listed yet';
  const offSwitch = watchOffSwitch(context);
  registerGauges(context, offSwitch, { isReady: () => !whyNotReady, isLeading: () => election.isLeading });
  const metricsPort = await listen(
    createTelemetryServer(metrics, () => whyNotReady),
    bindAddress,
    options.metricsPort,
  );
  const gates =
    tlsDir && tokenFile && (await createAdmissionServer(tlsDir, tokenFile, { ...context, client: unfenced }));
  await Promise.race([synced, stopped]);
  if (stop.signal.aborted) return;

  recordObservedVMs({ ...context, client: unfenced });
  if (gates) await listen(gates, bindAddress, options.webhookPort);
  else log.warn('without --tls-dir this replica serves no gates');
  whyNotReady = undefined;
  const notInstalled = management.all.filter(({ served }) => !served).map(({ resource }) => resource.plural);
  log.info({ identity: options.identity, metricsPort, notInstalled }, 'ready');

  await election.run(stop.signal, async (term) => {
    log.info('leading');
    await lead({ ...context, signal: term }, offSwitch);
    if (!stop.signal.aborted) log.warn('the leader Lease was lost; campaigning again');
  });

  whyNotReady = 'shutting down';
  log.info('stopping');
  if (!gates) return;
  // API servers keep calling until the Service has forgotten us.
  await setTimeout(config.shutdownDelay);
  // A call that is cut off fails its caller's request, and an API server does not repeat it.
  await Promise.race([once(gates.close(), 'close'), setTimeout(LAST_CALLS_MS)]);
}

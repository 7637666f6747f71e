import { setMaxListeners } from 'node:events';
import { type Logger, pino } from 'pino';
import { LEADER_LEASE } from '../../api/ours/installation';
import { pause } from '../../kube/backoff';
import { Client } from '../../kube/client';
import { hasCode, messageOf } from '../../kube/errors';
import { Election } from '../../kube/lease';
import { ownConnection } from '../../kube/credentials';
import { ManagementCaches } from '../clusters/management';
import { openForDrains } from '../clusters/tenant-caches';
import { Tenants } from '../clusters/tenants';
import type { Config } from '../runtime/config';
import type { Context } from '../runtime/context';
import { Previews } from '../runtime/previews';
import { Metrics } from '../telemetry/metrics';

export interface ReplicaOptions {
  kubeconfig?: string;
  namespace: string;
  identity: string;
  logLevel: string;
}

export interface Replica {
  /** Its client writes only while this replica leads. */
  context: Context;
  /** For the writes that any replica may make. */
  unfenced: Client;
  election: Election;
  /** Resolves when the management cluster has been listed, but for any kind that keeps failing. */
  synced: Promise<void>;
}

/** A kind that takes this much longer than the pods holds only what depends on it, and no longer the whole replica. */
const STRAGGLER_MS = 10_000;

export const createLogger = (level: string): Logger =>
  pino({
    level,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label) => ({ level: label }) },
  });

/** Connects to the management cluster and starts following it. `signal` ends this replica's lead. */
export async function createReplica(options: ReplicaOptions, config: Config, signal: AbortSignal): Promise<Replica> {
  setMaxListeners(0);
  // Made before this call, so it has the old limit.
  setMaxListeners(0, signal);
  const log = createLogger(options.logLevel);
  const connection = await ownConnection(options.kubeconfig);
  const userAgent = 'guest-drain';

  const election = new Election(new Client(connection, { userAgent, timeoutMs: config.leaseDuration / 3 }), {
    lease: { namespace: options.namespace, name: LEADER_LEASE },
    identity: options.identity,
    durationMs: config.leaseDuration,
    onError: (error) =>
      log[hasCode(error, 409) ? 'debug' : 'warn']({ error: messageOf(error) }, 'could not write the Lease'),
  });
  const beforeWrite = (): void => {
    if (!election.isLeading) throw new Error('this replica does not lead');
  };
  const client = new Client(connection, { userAgent, beforeWrite });

  const management = new ManagementCaches(client, config);
  logLostWatches(management, log);
  // The gates need the caches until the process ends, leading or not.
  const listed = management.start(new AbortController().signal);
  const synced = Promise.race([listed, management.pods.firstSync.then(() => pause(STRAGGLER_MS, signal))]);
  const tenants = new Tenants(client, openForDrains);
  const context = {
    config,
    log,
    client,
    management,
    signal,
    metrics: new Metrics(),
    tenants,
    previews: new Previews(tenants),
  };
  return { context, unfenced: new Client(connection, { userAgent }), election, synced };
}

function logLostWatches({ all, health }: ManagementCaches, log: Logger): void {
  const reported = new Map<string, string | undefined>();
  health.addEventListener('change', () => {
    for (const { resource, problem, synced, error } of all) {
      const isStarting = !synced && error === undefined;
      if (isStarting || problem === reported.get(resource.plural)) continue;
      if (problem) log.warn({ resource: resource.plural, error: problem }, 'cannot watch');
      else log.info({ resource: resource.plural }, 'watching again');
      reported.set(resource.plural, problem);
    }
  });
}

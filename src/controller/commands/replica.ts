import { setMaxListeners } from 'node:events';
import { type Logger, pino } from 'pino';
import { LEADER_LEASE } from '../../api/labels';
import { Client } from '../../kube/client';
import { hasCode, messageOf } from '../../kube/errors';
import { Election } from '../../kube/lease';
import { FleetCaches } from '../clusters/fleet';
import { Tenants } from '../clusters/tenants';
import type { Config } from '../config';
import type { Context } from '../context';
import { ownConnection } from '../credentials';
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
  /** Resolves when the management cluster has been listed. */
  synced: Promise<void>;
}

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

  const reported = new Map<string, string | undefined>();
  const fleet = new FleetCaches(client, config, () => {
    for (const { resource, error } of fleet.all) {
      const problem = error === undefined ? undefined : messageOf(error);
      if (problem && problem !== reported.get(resource.plural))
        log.warn({ resource: resource.plural, error: problem }, 'cannot watch');
      reported.set(resource.plural, problem);
    }
  });
  // The gates need the caches until the process ends, leading or not.
  const synced = fleet.start(new AbortController().signal);
  const context = { config, log, client, fleet, signal, metrics: new Metrics(), tenants: new Tenants(client) };
  return { context, unfenced: new Client(connection, { userAgent }), election, synced };
}

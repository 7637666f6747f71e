import type { Logger } from 'pino';
import type { World } from '../core/cluster';
import type { Client } from '../kube/client';
import type { FleetCaches } from './clusters/fleet';
import type { Tenants } from './clusters/tenants';
import type { Config } from './config';
import type { Metrics } from './telemetry/metrics';

/** What every part of the controller shares. */
export interface Context {
  config: Config;
  log: Logger;
  metrics: Metrics;
  /** The management cluster. */
  client: Client;
  fleet: FleetCaches;
  tenants: Tenants;
  /** Aborts when this replica must stop leading. */
  signal: AbortSignal;
}

export const worldOf = ({ fleet, config }: Context): World => ({ fleet, settings: config, now: Date.now() });

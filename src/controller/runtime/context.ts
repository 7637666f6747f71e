import type { Logger } from 'pino';
import type { Snapshot } from '../../core/objects/cluster';
import type { Client } from '../../kube/client';
import type { ManagementCaches } from '../clusters/management';
import type { Tenants } from '../clusters/tenants';
import type { Config } from './config';
import type { Previews } from './previews';
import type { Metrics } from '../telemetry/metrics';

/** What every part of the controller shares. */
export interface Context {
  config: Config;
  log: Logger;
  metrics: Metrics;
  /** The management cluster. */
  client: Client;
  management: ManagementCaches;
  tenants: Tenants;
  previews: Previews;
  /** Aborts when this replica must stop leading. */
  signal: AbortSignal;
}

export const snapshotOf = ({ management, config }: Context): Snapshot => ({
  management,
  settings: config,
  now: Date.now(),
});

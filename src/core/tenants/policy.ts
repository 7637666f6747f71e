import type { NodePool } from '../../api/upstream/hypershift';
import type { MaintenancePolicy, Policy } from '../../api/ours/maintenance';
import { parseDuration } from '../objects/units';

export const DEFAULT_POLICY: Policy = {
  protection: 'Enabled',
  maxUnavailable: 1,
  liveMigration: 'Auto',
  drainBeforeMigration: 'ForMaintenance',
  whenCannotMigrate: 'Restart',
  migrationAttempts: 3,
  recoveryTimeout: '10m',
  notice: { lead: '0s', maxPostpone: '0s' },
  drain: {
    timeout: '30m',
    onTimeout: 'Wait',
    emptyDir: 'Delete',
    unmanagedPods: 'Delete',
    loadBalancerDelay: '0s',
    awaitJobs: 'Marked',
    surge: 'Never',
    whenPodsDoNotFit: 'Evict',
  },
};

/** The tenant's policy wins over its NodePool, and both over the defaults. */
export function effectivePolicy(defaults: Policy, own: MaintenancePolicy['spec'] = {}, pool?: NodePool): Policy {
  // `hcp create cluster` writes 0s into every NodePool, so that is nobody's choice.
  const { nodeDrainTimeout = '' } = pool?.spec ?? {};
  const timeout = parseDuration(nodeDrainTimeout) ? nodeDrainTimeout : defaults.drain.timeout;
  return {
    ...defaults,
    ...own,
    notice: { ...defaults.notice, ...own.notice },
    drain: { ...defaults.drain, timeout, ...own.drain },
  };
}

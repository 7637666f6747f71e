import type { MemberStage, NodeState, Provider } from '../../../api/ours/pool-reasons';
import type { Capacity } from '../../../api/ours/pools';
import { formatBytes } from '../../../core/objects/units';
import type { Translate } from '../../shared/i18n';
import { labels } from '../../shared/vocabulary';
import type { Health } from '../pools';

export const providerLabel = labels<Provider>((t) => ({
  KubeVirt: t('Virtual machines'),
  BareMetal: t('Bare metal'),
}));

export const healthLabel = labels<Health>((t) => ({
  Deleting: t('Deleting'),
  Stuck: t('Stuck'),
  Blocked: t('Blocked'),
  Degraded: t('Degraded'),
  Pending: t('Pending'),
  Paused: t('Paused'),
  Unmanaged: t('Unmanaged'),
  Updating: t('Updating'),
  Scaling: t('Scaling'),
  NotReady: t('Not ready'),
  Empty: t('No nodes'),
  Ready: t('Ready'),
}));

export const stageLabel = labels<MemberStage | NodeState>((t) => ({
  Provisioning: t('Provisioning'),
  Creating: t('Creating the VM'),
  Booting: t('Booting'),
  Approving: t('Approving the Agent'),
  Claiming: t('Waiting for a claim'),
  Installing: t('Installing'),
  Joining: t('Joining'),
  Initializing: t('Initializing'),
  Ready: t('Ready'),
  NotReady: t('Not ready'),
  Draining: t('Draining'),
  Releasing: t('Releasing the Agent'),
  Removing: t('Removing the VM'),
  Deleting: t('Deleting'),
}));

export type ResourceName = keyof Capacity;

export const RESOURCE_NAMES: ResourceName[] = ['cpu', 'memory', 'gpus'];

export const resourceLabel = labels<ResourceName>((t) => ({ cpu: t('CPU'), memory: t('Memory'), gpus: t('GPU') }));

export function formatAmount(t: Translate, resource: ResourceName, amount: number): string {
  if (resource === 'memory') return amount === 0 ? '0 GiB' : formatBytes(amount).replace(/([A-Z]i)?$/, ' $1B');
  const count = Number(amount.toFixed(2));
  return resource === 'cpu'
    ? t('{{count}} cores', { count, defaultValue_one: '{{count}} core' })
    : t('{{count}} GPUs', { count, defaultValue_one: '{{count}} GPU' });
}

export const formatSize = (t: Translate, size: Capacity): string =>
  RESOURCE_NAMES.filter((resource) => size[resource] > 0)
    .map((resource) => formatAmount(t, resource, size[resource]))
    .join(', ');

export const formatNodes = (t: Translate, count: number): string =>
  t('{{count}} nodes', { count, defaultValue_one: '{{count}} node' });

/** Nodes beyond those wanted are about to leave. */
export const formatReady = (t: Translate, ready: number, wanted: number): string =>
  t('{{ready}} of {{wanted}} ready', { ready: Math.min(ready, wanted), wanted });

/** For a detail of the form "free/wanted". */
export function formatFreeServers(t: Translate, counts: string): string {
  const [free, wanted] = counts.split('/');
  return t('{{free}} free, {{wanted}} needed', { free, wanted });
}

import { type HostMaintenance, HostMaintenances, type HostStatus } from '../../api/ours/maintenance';
import { conditionOf, hasCondition, isDeleting } from '../../api/object';
import type { Context } from '../runtime/context';
import { announce, newsOf } from '../telemetry/events';

/** Turns what is new in a stored status into Events and log lines. */
export function publish(request: HostMaintenance, status: HostStatus, context: Context): void {
  const news = newsOf(request.status, status).filter(({ reason }) => reason !== 'Planned');
  const wasSafe = hasCondition(request, 'SafeToPowerOff');
  const safe = conditionOf({ status }, 'SafeToPowerOff');
  if (safe?.status === 'True' && !wasSafe) news.push({ reason: 'SafeToPowerOff', message: safe.message });
  if (safe?.status === 'False' && wasSafe && !isDeleting(request)) {
    news.push({ type: 'Warning', reason: 'NoLongerSafeToPowerOff', message: status.message ?? '' });
  }
  for (const happening of news) announce(context, HostMaintenances, request, happening);
}

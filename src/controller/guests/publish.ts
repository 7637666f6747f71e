import { type GuestMaintenance, GuestMaintenances, type GuestStatus } from '../../api/ours/maintenance';
import { plural } from '../../core/requests/messages';
import { isOver } from '../../core/requests/records';
import type { Context } from '../runtime/context';
import { announce, newsOf } from '../telemetry/events';

/** Turns what is new in a stored status into Events, log lines and metrics. */
export function publish(maintenance: GuestMaintenance, status: GuestStatus, context: Context): void {
  const { metrics } = context;
  const before = maintenance.status;
  const news = newsOf(before, status);

  if (status.forced && !before?.forced) {
    const { source, by, reason, podCount } = status.forced;
    const loss = podCount === undefined ? 'An unknown number of pods' : plural(podCount, 'pod');
    news.push({ type: 'Warning', reason: 'Forced', message: `${loss} cut short${by ? ` by ${by}` : ''}: ${reason}` });
    metrics.forced.inc({ source });
  }
  const { Draining, Moving } = status.phaseTimes ?? {};
  if (Draining && Moving && !before?.phaseTimes?.Moving) {
    metrics.drainDuration.observe((Date.parse(Moving) - Date.parse(Draining)) / 1000);
  }
  if (isOver({ ...maintenance, status })) metrics.finished.inc({ trigger: status.trigger, phase: status.phase });
  for (const happening of news) announce(context, GuestMaintenances, maintenance, happening);
}

import type { ReactNode } from 'react';
import type { Maintenance } from '../../core/records/maintenance';
import { isSince, observedTotalsOf } from '../../core/records/summary';
import { useLanguage, useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';

const WEEK_MS = 7 * 86_400_000;

/** What the tenants that are only observed have lost in the last week. */
export function ObservedSummary({ records }: { records: Maintenance[] }): ReactNode {
  const t = useT();
  const language = useLanguage();
  const recent = records.filter((record) => isSince(record, Date.now() - WEEK_MS));
  const { events, pods, uncounted, preventable } = observedTotalsOf(recent);
  const { Restarted, Stopped, Migrated } = events;
  const parts = [
    Restarted > 0 && t('{{count}} restarts', { count: Restarted, defaultValue_one: '{{count}} restart' }),
    Stopped > 0 && t('{{count}} stops', { count: Stopped, defaultValue_one: '{{count}} stop' }),
    Migrated > 0 &&
      t('{{count}} unsafe migrations', { count: Migrated, defaultValue_one: '{{count}} unsafe migration' }),
  ].filter((part) => part !== false);
  if (parts.length === 0) return null;

  const title = t('Observed in the last week: {{events}} hit {{count}} pods', {
    events: new Intl.ListFormat(language).format(parts),
    count: pods,
    defaultValue_one: 'Observed in the last week: {{events}} hit {{count}} pod',
  });
  return (
    <InlineAlert title={title}>
      <p>
        {t(
          "Protection would have drained the guest first in {{preventable}} of these. Turn it on in the tenant's policy.",
          { preventable },
        )}
      </p>
      {uncounted > 0 && (
        <p>
          {t('In {{uncounted}} of them the tenant could not be asked, so more pods were hit than this.', { uncounted })}
        </p>
      )}
    </InlineAlert>
  );
}

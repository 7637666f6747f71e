import { Fragment, type ReactNode } from 'react';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import type { GuestPhase } from '../../api/ours/reasons';
import { spansOf } from '../maintenance/records';
import { guestPhaseLabel } from '../maintenance/text/labels';
import { useT } from '../shared/i18n';
import { formatDuration, useNow } from '../shared/time';
import './host.css';

const PHASES: GuestPhase[] = ['Queued', 'Draining', 'Moving', 'Held', 'Recovering'];
const TICKS = [0, 0.25, 0.5, 0.75, 1];
const MIN_LENGTH_MS = 4000;

const colourOf = (phase: GuestPhase): string => `guest-drain-phase--${phase.toLowerCase()}`;

/** A bar for each VM, divided into its phases, on one axis of time. */
export function Timeline({ records }: { records: GuestMaintenance[] }): ReactNode {
  const t = useT();
  const now = useNow();
  const rows = records.map((record) => ({
    record,
    bars: spansOf(record).map(({ phase, since, until }) => {
      const from = Date.parse(since);
      const to = until ? Date.parse(until) : Math.max(now, from);
      return { phase, from, to, label: `${guestPhaseLabel(t, phase)} ${formatDuration(t, to - from)}` };
    }),
  }));
  const bars = rows.flatMap((row) => row.bars);
  if (bars.length === 0) return null;
  const start = Math.min(...bars.map(({ from }) => from));
  const length = Math.max(MIN_LENGTH_MS, ...bars.map(({ to }) => to - start));
  const share = (ms: number): string => `${(100 * ms) / length}%`;

  return (
    <div className="guest-drain-timeline">
      {rows.map(({ record: { metadata, spec }, bars }) => (
        <Fragment key={metadata.uid}>
          <span>{spec.virtualMachineName}</span>
          <div
            className="guest-drain-timeline__track"
            role="img"
            aria-label={bars.map(({ label }) => label).join(', ') || t('Pending')}
          >
            {bars.map(({ phase, from, to, label }) => (
              <span
                key={phase}
                title={label}
                className={colourOf(phase)}
                style={{ left: share(from - start), width: share(to - from) }}
              />
            ))}
          </div>
        </Fragment>
      ))}
      <div className="guest-drain-timeline__axis" aria-hidden>
        {TICKS.map((tick) => (
          <span key={tick}>{formatDuration(t, tick * length)}</span>
        ))}
      </div>
      <div className="guest-drain-timeline__legend" aria-hidden>
        {PHASES.map((phase) => (
          <span key={phase} className={colourOf(phase)}>
            {guestPhaseLabel(t, phase)}
          </span>
        ))}
      </div>
    </div>
  );
}

import type { ReactNode } from 'react';
import { useT } from '../i18n';
import { formatDuration, useNow } from '../time';
import './timeline.css';

export interface Stage {
  label: string;
  tone: 'grey' | 'blue' | 'orange' | 'purple' | 'teal';
}

export interface Bar extends Stage {
  since: string;
  /** Absent while it lasts. */
  until?: string;
}

const TICKS = [0, 0.25, 0.5, 0.75, 1];
const MIN_LENGTH_MS = 4000;

const endOf = ({ since, until }: Bar, now: number): number =>
  until ? Date.parse(until) : Math.max(now, Date.parse(since));

function scaleOf(all: Bar[], now: number): { start: number; length: number } {
  const start = Math.min(...all.map(({ since }) => Date.parse(since)));
  return { start, length: Math.max(MIN_LENGTH_MS, ...all.map((bar) => endOf(bar, now) - start)) };
}

/** One row of a timeline. `all` has the bars of every row, so that the rows share one axis. */
export function Track({ bars, all }: { bars: Bar[]; all: Bar[] }): ReactNode {
  const t = useT();
  const now = useNow();
  const { start, length } = scaleOf(all, now);
  const share = (ms: number): string => `${(100 * ms) / length}%`;
  const lengthOf = (bar: Bar): number => endOf(bar, now) - Date.parse(bar.since);
  const describe = (bar: Bar): string => `${bar.label} ${formatDuration(t, lengthOf(bar))}`;
  return (
    <div
      className="guest-drain-timeline__track"
      role="img"
      aria-label={bars.map(describe).join(', ') || t('Not started')}
    >
      {bars.map((bar) => (
        <span
          key={bar.label}
          title={describe(bar)}
          className={`guest-drain-tone--${bar.tone}`}
          style={{ left: share(Date.parse(bar.since) - start), width: share(lengthOf(bar)) }}
        />
      ))}
    </div>
  );
}

/** Screen readers get the same from each track's label. */
export function Axis({ all }: { all: Bar[] }): ReactNode {
  const t = useT();
  const { length } = scaleOf(all, useNow());
  return (
    <div className="guest-drain-timeline__axis" aria-hidden>
      {all.length > 0 && TICKS.map((tick) => <span key={tick}>{formatDuration(t, tick * length)}</span>)}
    </div>
  );
}

export const Legend = ({ stages }: { stages: Stage[] }): ReactNode => (
  <div className="guest-drain-timeline__legend" aria-hidden>
    {stages.map(({ label, tone }) => (
      <span key={label} className={`guest-drain-tone--${tone}`}>
        {label}
      </span>
    ))}
  </div>
);

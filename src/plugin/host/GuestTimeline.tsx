import { Fragment, type ReactNode } from 'react';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import type { GuestPhase } from '../../api/ours/reasons';
import { spansOf } from '../../core/records/maintenance';
import { guestPhaseLabel } from '../maintenance/text/labels';
import { useT } from '../shared/i18n';
import { Axis, type Bar, Legend, type Stage, Track } from '../shared/timeline/Timeline';
import './host.css';

const TONES = new Map<GuestPhase, Stage['tone']>([
  ['Queued', 'grey'],
  ['Draining', 'blue'],
  ['Moving', 'orange'],
  ['Held', 'purple'],
  ['Recovering', 'teal'],
]);

/** A bar for each VM, divided into its phases, on one axis of time. */
export function GuestTimeline({ records }: { records: GuestMaintenance[] }): ReactNode {
  const t = useT();
  const stageOf = (phase: GuestPhase): Stage => ({
    label: guestPhaseLabel(t, phase),
    tone: TONES.get(phase) ?? 'grey',
  });
  const barsOf = (record: GuestMaintenance): Bar[] =>
    spansOf(record).map(({ phase, ...span }) => ({ ...span, ...stageOf(phase) }));
  const all = records.flatMap(barsOf);
  if (all.length === 0) return null;
  return (
    <div className="guest-drain-timeline">
      {records.map((record) => (
        <Fragment key={record.metadata.uid}>
          <span>{record.spec.virtualMachineName}</span>
          <Track bars={barsOf(record)} all={all} />
        </Fragment>
      ))}
      <div>
        <Axis all={all} />
        <Legend stages={[...TONES.keys()].map(stageOf)} />
      </div>
    </div>
  );
}

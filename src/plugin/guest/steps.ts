import type { GuestMaintenance } from '../../api/ours/maintenance';
import type { GuestPhase } from '../../api/ours/reasons';
import { finishedAt, needsAction, type Span, spansOf } from '../../core/records/maintenance';
import type { StepState } from '../shared/Stepper';

interface Step {
  phase: GuestPhase;
  state: StepState;
  span?: Span;
}

const WAY: GuestPhase[] = ['Queued', 'Draining', 'Moving', 'Held', 'Recovering', 'Succeeded'];

/** The steps that this VM's treatment takes, and how each stands. */
export function stepsOf(record: GuestMaintenance): Step[] {
  const { phase: now, treatment } = record.status ?? {};
  const spans = spansOf(record);
  const spanOf = (phase: GuestPhase): Span | undefined => spans.find((span) => span.phase === phase);
  const isExpected = (phase: GuestPhase): boolean => {
    if (phase === 'Draining') return treatment?.drainFirst !== false;
    if (phase === 'Moving') return treatment?.action !== 'DrainOnly';
    if (phase === 'Held') return treatment?.action === 'Stop' || treatment?.action === 'DrainOnly';
    return true;
  };

  const endedEarly = finishedAt(record) !== undefined && now !== 'Succeeded';
  const reached = WAY.indexOf((endedEarly ? spans.at(-1)?.phase : now) ?? 'Queued');
  const stateOf = (phase: GuestPhase): StepState => {
    if (WAY.indexOf(phase) > reached) return 'ahead';
    if (WAY.indexOf(phase) < reached) return phase === 'Draining' && record.status?.forced ? 'forced' : 'done';
    if (endedEarly) return 'stopped';
    if (phase === 'Succeeded') return 'done';
    return needsAction(record) ? 'blocked' : 'current';
  };
  return WAY.filter((phase) => phase === now || spanOf(phase) || isExpected(phase)).map((phase) => ({
    phase,
    state: stateOf(phase),
    span: spanOf(phase),
  }));
}

import { Label } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import type { RolloutHostPhase } from '../../api/ours/rollout-reasons';
import type { HostRollout, RolloutHost } from '../../api/ours/rollouts';
import { isSafeToPowerOff } from '../../core/records/maintenance';
import { mainBlocker } from '../../core/requests/findings';
import { SafeLabel } from '../host/SafeLabel';
import { type Translate, useT } from '../shared/i18n';
import { type Look, LOOKS } from '../shared/looks';
import { HostLink } from '../shared/ObjectLink';
import { PagedTable } from '../shared/PagedTable';
import { Section } from '../shared/Section';
import { Subtle } from '../shared/Subtle';
import { Axis, type Bar, Legend, type Stage, Track } from '../shared/timeline/Timeline';
import { TurnButton } from './controls';
import { retryLabel, rolloutBlockerText, skipLabel, turnLabel } from './text';
import type { Turn } from './turns';
import { VmCounts } from './VmCounts';

const TURN_LOOKS: Record<RolloutHostPhase, Look> = {
  Waiting: LOOKS.waiting,
  Starting: LOOKS.working,
  Emptying: LOOKS.working,
  HandedOver: LOOKS.working,
  Returning: LOOKS.working,
  Done: LOOKS.good,
  Skipped: LOOKS.idle,
};

const STAGES = [
  { phase: 'Emptying', from: 'startedAt', tone: 'blue' },
  { phase: 'HandedOver', from: 'safeAt', tone: 'orange' },
  { phase: 'Returning', from: 'endedAt', tone: 'teal' },
] as const;

const stageOf = (t: Translate, { phase, tone }: (typeof STAGES)[number]): Stage => ({
  label: turnLabel(t, phase),
  tone,
});

const barsOf = (t: Translate, host: RolloutHost): Bar[] =>
  STAGES.flatMap((stage) => {
    const since = host[stage.from];
    return since ? [{ ...stageOf(t, stage), since }] : [];
  }).map((bar, index, bars) => ({ ...bar, until: bars[index + 1]?.since ?? host.finishedAt }));

function TurnStatus({ rollout, turn }: { rollout: HostRollout; turn: Turn }): ReactNode {
  const t = useT();
  const { name, phase, skipped, retry, record } = turn;
  const blocker = mainBlocker(rollout.status?.blockers?.filter(({ host }) => host === name));
  const look = blocker && !blocker.selfResolving ? LOOKS.broken : TURN_LOOKS[phase];
  return (
    <>
      {/* The host's own maintenance has the last word, since the rollout's copy of it lags. */}
      {record && isSafeToPowerOff(record) ? (
        <SafeLabel record={record} />
      ) : (
        <Label {...look}>{turnLabel(t, phase)}</Label>
      )}
      {blocker && <Subtle>{rolloutBlockerText(t, blocker.reason).title}</Subtle>}
      {skipped && <Subtle>{skipLabel(t, skipped)}</Subtle>}
      {retry && <Subtle>{retryLabel(t, retry)}</Subtle>}
    </>
  );
}

/** The hosts in their order, on one axis of time. */
export function Turns({ rollout, turns }: { rollout: HostRollout; turns: Turn[] }): ReactNode {
  const t = useT();
  const all = turns.flatMap((turn) => barsOf(t, turn));
  return (
    <Section title={t('Hosts')} actions={<Legend stages={STAGES.map((stage) => stageOf(t, stage))} />}>
      <PagedTable
        label={t('Hosts')}
        rows={turns}
        keyOf={({ name }) => name}
        empty={t('Not checked yet')}
        columns={[
          { title: t('Host'), cell: ({ name }) => <HostLink name={name} /> },
          { title: t('Status'), width: 20, cell: (turn) => <TurnStatus rollout={rollout} turn={turn} /> },
          { title: t('VMs now → at the end'), cell: (turn) => <VmCounts host={turn} hosts={turns} /> },
          {
            title: t('Timeline'),
            width: 45,
            subtitle: <Axis all={all} />,
            cell: (turn) => <Track bars={barsOf(t, turn)} all={all} />,
          },
          { title: t('Actions'), isActions: true, cell: (turn) => <TurnButton rollout={rollout} turn={turn} /> },
        ]}
      />
    </Section>
  );
}

import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import { type ReactNode, useState } from 'react';
import { HostMaintenances } from '../../api/ours/maintenance';
import { type HostRollout, HostRollouts } from '../../api/ours/rollouts';
import { isEnded } from '../../core/requests/records';
import { CommandAlert } from '../host/CommandAlert';
import { isValidReason, ReasonField } from '../maintenance/ReasonField';
import { useStanding, useSubject } from '../shared/cluster/useSubject';
import { useWrite } from '../shared/cluster/useWrite';
import { useList } from '../shared/cluster/watch';
import { setSpec } from '../shared/cluster/write';
import { type DialogProps, FormDialog } from '../shared/forms/FormDialog';
import { WriteError } from '../shared/forms/WriteError';
import { useT } from '../shared/i18n';
import { PermittedButton } from '../shared/PermittedButton';
import { canBeChanged, rightsTo } from './rollouts';
import { describeProgress } from './text';
import { actionOf, endTurn, rightsToEnd, type Turn, type TurnAction, turnsOf } from './turns';

type Props = { rollout: HostRollout };

function MakeRealDialog({ rollout, closeOverlay }: DialogProps & Props): ReactNode {
  const t = useT();
  const [reason, setReason] = useState(rollout.spec.reason ?? '');
  const subject = useSubject(HostRollouts, rollout, {
    whyOver: (now) =>
      now.spec.dryRun && !isEnded(now) ? undefined : t('The rollout has already been started or ended'),
  });
  const makeReal = (): Promise<unknown> =>
    subject.patch([
      { op: 'add', path: '/spec/reason', value: reason.trim() },
      { op: 'add', path: '/spec/dryRun', value: false },
    ]);
  return (
    <FormDialog
      title={t('Start rollout')}
      description={t('Each host is emptied and handed over to you. The next starts when that one is back.')}
      submitLabel={t('Start rollout')}
      subject={subject}
      canSubmit={isValidReason(reason)}
      onSubmit={makeReal}
      closeOverlay={closeOverlay}
    >
      <ReasonField
        value={reason}
        onChange={setReason}
        help={t("Kept on record, and shown to the tenant's administrators.")}
      />
    </FormDialog>
  );
}

export function MakeRealButton({ rollout }: Props): ReactNode {
  const t = useT();
  const launch = useOverlay();
  return (
    <PermittedButton
      access={rightsTo('patch', rollout.metadata.name)}
      onClick={() => launch(MakeRealDialog, { rollout })}
    >
      {t('Start rollout')}
    </PermittedButton>
  );
}

function EndRolloutDialog({ rollout, closeOverlay }: DialogProps & Props): ReactNode {
  const t = useT();
  const subject = useSubject(HostRollouts, rollout, {
    whyOver: (now) => (canBeChanged(now) ? undefined : t('The rollout is already ending or over')),
  });
  const turns = turnsOf(subject.object, useList(HostMaintenances).data);
  return (
    <FormDialog
      isDanger
      title={t('End the rollout?')}
      submitLabel={t('End rollout')}
      cancelLabel={t('Keep it')}
      subject={subject}
      onSubmit={() => subject.setSpec('ended', true)}
      closeOverlay={closeOverlay}
    >
      <p>{describeProgress(t, subject.object)}</p>
      <p>{t('The hosts that wait are skipped, and those under way are given back. It cannot be resumed.')}</p>
      <p>{t('A host that is off stays cordoned until it is Ready.')}</p>
      {turns.map(({ name, record }) => (
        <CommandAlert key={name} record={record} />
      ))}
    </FormDialog>
  );
}

export function RolloutControls({ rollout }: Props): ReactNode {
  const t = useT();
  const launch = useOverlay();
  const { busy, error, run } = useWrite();
  const { paused } = rollout.spec;
  const access = rightsTo('patch', rollout.metadata.name);
  if (!canBeChanged(rollout)) return null;
  return (
    <>
      <PermittedButton
        variant="secondary"
        access={access}
        isAriaDisabled={busy}
        onClick={() => run(() => setSpec(HostRollouts, rollout, 'paused', !paused))}
      >
        {paused ? t('Resume') : t('Pause')}
      </PermittedButton>
      <PermittedButton variant="secondary" access={access} onClick={() => launch(EndRolloutDialog, { rollout })}>
        {t('End rollout')}
      </PermittedButton>
      <WriteError error={error} />
    </>
  );
}

function TurnDialog(props: DialogProps & Props & { turn: Turn; action: TurnAction }): ReactNode {
  const { action, closeOverlay } = props;
  const { name } = props.turn;
  const t = useT();
  const { object: rollout, whyOver: whyGone } = useSubject(HostRollouts, props.rollout);
  const records = useList(HostMaintenances);
  const turn =
    records.state === 'loading' ? props.turn : turnsOf(rollout, records.data).find((one) => one.name === name);
  // The host may start, or become empty, behind the dialog. A skip must not then count as done.
  const standing = useStanding(props.turn.maintenance ?? '', turn?.maintenance ?? '');
  const stillApplies = turn !== undefined && actionOf(rollout, turn) === action;
  const whyOver = whyGone ?? (stillApplies ? undefined : t("The host's state has changed. Close this and look again."));
  const isDone = action === 'done';
  return (
    <FormDialog
      title={isDone ? t('Is the work on {{name}} done?', { name }) : t('Skip {{name}}?', { name })}
      submitLabel={isDone ? t('Done') : t('Skip')}
      subject={{ ...standing, whyOver }}
      onSubmit={async () => turn && endTurn(rollout, turn)}
      closeOverlay={closeOverlay}
    >
      <p>
        {isDone
          ? t('The host takes VMs again once it is Ready, and then the next one starts.')
          : t('The rollout goes on without this host. VMs that have left it stay where they are.')}
      </p>
      <CommandAlert record={turn?.record} />
    </FormDialog>
  );
}

export function TurnButton({ rollout, turn }: Props & { turn: Turn }): ReactNode {
  const t = useT();
  const launch = useOverlay();
  const action = actionOf(rollout, turn);
  if (!action) return null;
  const label = action === 'done' ? t('Done') : t('Skip');
  return (
    <PermittedButton
      size="sm"
      variant={action === 'done' ? 'primary' : 'link'}
      aria-label={`${label}: ${turn.name}`}
      access={rightsToEnd(rollout, turn)}
      onClick={() => launch(TurnDialog, { rollout, turn, action })}
    >
      {label}
    </PermittedButton>
  );
}

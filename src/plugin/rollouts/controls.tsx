import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import { type ReactNode, useState } from 'react';
import { HostMaintenances } from '../../api/ours/maintenance';
import { type HostRollout, HostRollouts } from '../../api/ours/rollouts';
import { canBeEnded } from '../../core/records/maintenance';
import { isValidReason, ReasonField } from '../maintenance/ReasonField';
import { rightsToChange } from '../maintenance/rights';
import { useWrite } from '../shared/cluster/useWrite';
import { useList, useObject } from '../shared/cluster/watch';
import { patch, setSpec } from '../shared/cluster/write';
import { type DialogProps, FormDialog } from '../shared/forms/FormDialog';
import { WriteError } from '../shared/forms/WriteError';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { PermittedButton } from '../shared/PermittedButton';
import { canBeChanged, rightsTo } from './rollouts';
import { actionOf, endTurn, type Turn, type TurnAction, turnsOf } from './turns';

type Props = { rollout: HostRollout };

function MakeRealDialog({ rollout, closeOverlay }: DialogProps & Props): ReactNode {
  const t = useT();
  const [reason, setReason] = useState(rollout.spec.reason ?? '');
  const makeReal = (): Promise<unknown> =>
    patch(HostRollouts, rollout, [
      { op: 'add', path: '/spec/reason', value: reason.trim() },
      { op: 'add', path: '/spec/dryRun', value: false },
    ]);
  return (
    <FormDialog
      title={t('Start rollout')}
      description={t('Each host is emptied and handed over to you. The next starts when that one is back.')}
      submitLabel={t('Start rollout')}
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
  return (
    <FormDialog
      isDanger
      title={t('End the rollout?')}
      submitLabel={t('End rollout')}
      cancelLabel={t('Keep it')}
      onSubmit={() => setSpec(HostRollouts, rollout, 'ended', true)}
      closeOverlay={closeOverlay}
    >
      <p>{t('The hosts that wait are skipped, and those under way are given back. It cannot be resumed.')}</p>
      <p>{t('A host that is off stays cordoned until it is Ready.')}</p>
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

function TurnDialog(props: DialogProps & Props & { host: string; action: TurnAction }): ReactNode {
  const { host: name, action, closeOverlay } = props;
  const t = useT();
  // The host may start, or become empty, behind the dialog. A skip must not then count as done.
  const rollout = useObject(HostRollouts, props.rollout.metadata).data ?? props.rollout;
  const turn = turnsOf(rollout, useList(HostMaintenances).data).find((one) => one.name === name);
  const stillApplies = turn !== undefined && actionOf(rollout, turn) === action;
  const isDone = action === 'done';
  return (
    <FormDialog
      title={isDone ? t('Is the work on {{name}} done?', { name }) : t('Skip {{name}}?', { name })}
      submitLabel={isDone ? t('Done') : t('Skip')}
      canSubmit={stillApplies}
      onSubmit={async () => turn && endTurn(rollout, turn)}
      closeOverlay={closeOverlay}
    >
      <p>
        {isDone
          ? t('The host takes VMs again once it is Ready, and then the next one starts.')
          : t('The rollout goes on without this host. VMs that have left it stay where they are.')}
      </p>
      {!stillApplies && <InlineAlert title={t("The host's state has changed. Close this and look again.")} />}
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
      access={
        turn.record && canBeEnded(turn.record) ? rightsToChange(turn.record) : rightsTo('patch', rollout.metadata.name)
      }
      onClick={() => launch(TurnDialog, { rollout, host: turn.name, action })}
    >
      {label}
    </PermittedButton>
  );
}

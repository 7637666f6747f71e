import {
  type EstimatedTask,
  OWN_ROLLOUT_BLOCKER_REASONS,
  OWN_ROLLOUT_WARNING_REASONS,
  type OwnRolloutBlockerReason,
  type OwnRolloutWarningReason,
  type RolloutHostPhase,
  type RolloutPhase,
  type SkipReason,
  type Weekday,
  WEEKDAYS,
} from '../../api/ours/rollout-reasons';
import type {
  HostRollout,
  RolloutBlocker,
  RolloutHost,
  RolloutTenant,
  RolloutWarning,
  RolloutWindow,
} from '../../api/ours/rollouts';
import { blockerText } from '../maintenance/text/blockers';
import { warningText } from '../maintenance/text/warnings';
import type { Translate } from '../shared/i18n';
import { formatTime } from '../shared/time';
import { type FindingText, findingTexts, labels } from '../shared/vocabulary';
import { countHosts, verdictOf } from './rollouts';

export const rolloutPhaseLabel = labels<RolloutPhase>((t) => ({
  Planned: t('Planned'),
  Pending: t('Waiting'),
  Running: t('In progress'),
  Paused: t('Paused'),
  Ending: t('Ending'),
  Succeeded: t('Succeeded'),
  Ended: t('Cancelled'),
}));

export const turnLabel = labels<RolloutHostPhase>((t) => ({
  Waiting: t('Waiting'),
  Starting: t('Starting'),
  Emptying: t('Emptying'),
  HandedOver: t('Handed over'),
  Returning: t('Returning'),
  Done: t('Done'),
  Skipped: t('Skipped'),
}));

export const skipLabel = labels<SkipReason>((t) => ({
  EndedEarly: t('Ended before it was empty'),
  Listed: t('Left out on request'),
  HostDeleted: t('The host does not exist'),
  RolloutEnded: t('The rollout was ended'),
}));

export const retryLabel = labels<NonNullable<RolloutHost['retry']>>((t) => ({
  Blocked: t('It was blocked, so it goes last'),
  NotDue: t('It starts again later'),
}));

export const verdictLabel = labels<RolloutTenant['verdict']>((t) => ({
  Clear: t('No blocker'),
  Blocked: t('Blocked'),
  Unknown: t('Unknown'),
}));

export const taskLabel = labels<EstimatedTask>((t) => ({
  LiveMigrate: t('Live migrate'),
  Restart: t('Restart'),
  HostWork: t('Your work on a host'),
}));

const ownBlockerText = findingTexts<OwnRolloutBlockerReason>((t) => ({
  NoHostSelected: {
    title: t('No host matches'),
    remedy: t('Choose other hosts or labels.'),
  },
  InvalidSpec: {
    title: t('The rollout has a setting that cannot be used'),
    remedy: t('Correct it in the request.'),
  },
  OutsideWindow: {
    title: t('Waiting for the next window'),
    remedy: t('It starts by itself.'),
    describe: formatTime,
  },
  EarlierRollout: {
    title: t('An earlier rollout has some of these hosts'),
    remedy: t('Let it finish, or end it.'),
  },
  HostDown: {
    title: t('A host is down'),
    remedy: t('It counts as out. Bring it back, or allow more hosts out at once.'),
  },
  HostClosed: {
    title: t('Something else has closed a host'),
    remedy: t('It counts as out. Reopen it, or allow more hosts out at once.'),
  },
  HostCannotTakeVMs: {
    title: t('A host is back, but cannot take VMs'),
    remedy: t('Check its taints, labels and devices, and its virt-handler pod.'),
  },
  GuestNotBack: {
    title: t('A guest is not back in service'),
    remedy: t('The next host starts when it is. Its maintenance says what it waits for.'),
  },
}));

const ownWarningText = findingTexts<OwnRolloutWarningReason>((t) => ({
  HostNotIncluded: {
    title: t('A new host is not part of this rollout'),
    remedy: t('The hosts were fixed at the start. Maintain this one separately.'),
  },
}));

const isAmong = <T extends string>(reasons: readonly T[], reason: string): reason is T => reasons.includes(reason as T);

/** A rollout also repeats the findings of its hosts and their guests. */
export const rolloutBlockerText = (t: Translate, reason: RolloutBlocker['reason']): FindingText =>
  isAmong(OWN_ROLLOUT_BLOCKER_REASONS, reason) ? ownBlockerText(t, reason) : blockerText(t, reason);

export const rolloutWarningText = (t: Translate, reason: RolloutWarning['reason']): FindingText =>
  isAmong(OWN_ROLLOUT_WARNING_REASONS, reason) ? ownWarningText(t, reason) : warningText(t, reason);

/** The first of January 2024 was a Monday. */
export const dayLabel = (language: string, day: Weekday): string =>
  new Date(2024, 0, 1 + WEEKDAYS.indexOf(day)).toLocaleDateString(language, { weekday: 'short' });

export function describeWindow(
  t: Translate,
  language: string,
  { days, start, duration, timeZone }: RolloutWindow,
): string {
  const when = days?.map((day) => dayLabel(language, day)).join(', ') ?? t('Every day');
  return t('{{when}} from {{start}} for {{duration}} ({{timeZone}})', { when, start, duration, timeZone });
}

export function describeProgress(t: Translate, rollout: HostRollout): string {
  const [done, skipped] = [countHosts(rollout, 'Done'), countHosts(rollout, 'Skipped')];
  const total = rollout.status?.hosts?.length ?? 0;
  return skipped > 0
    ? t('Hosts done: {{done}} of {{total}}, skipped: {{skipped}}', { done, total, skipped })
    : t('Hosts done: {{done}} of {{total}}', { done, total });
}

export function describeVerdict(t: Translate, rollout: HostRollout): string {
  const { hosts = [], tenants = [] } = rollout.status ?? {};
  const verdict = verdictOf(rollout);
  if (verdict !== 'Unknown') return verdict === 'Clear' ? t('Nothing is in the way') : t('Something would hold it up');
  const checked = hosts.filter(({ checkedAt }) => checkedAt).length;
  return checked === hosts.length && tenants.some((tenant) => tenant.verdict === 'Unknown')
    ? t('A tenant cannot be reached, so more may be in the way')
    : t('Hosts checked: {{checked}} of {{total}}', { checked, total: hosts.length });
}

/** The vocabulary of a HostRollout's status. */

import { BLOCKER_REASONS, WARNING_REASONS } from './reasons';

export const WEEKDAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'] as const;
export type Weekday = (typeof WEEKDAYS)[number];

export const ROLLOUT_PHASES = ['Planned', 'Pending', 'Running', 'Paused', 'Ending', 'Succeeded', 'Ended'] as const;
export type RolloutPhase = (typeof ROLLOUT_PHASES)[number];

export const ROLLOUT_HOST_PHASES = [
  'Waiting',
  /** Its HostMaintenance has been asked for, and has not cordoned it yet. */
  'Starting',
  'Emptying',
  /** Safe to power off. Ending its HostMaintenance says that the work on it is done. */
  'HandedOver',
  /** Its HostMaintenance has been ended, and the host or its guests are not back yet. */
  'Returning',
  'Done',
  'Skipped',
] as const;
export type RolloutHostPhase = (typeof ROLLOUT_HOST_PHASES)[number];

export const SKIP_REASONS = [
  /** Its HostMaintenance was ended before the host was safe to power off. */
  'EndedEarly',
  /** spec.skipHosts names it. */
  'Listed',
  'HostDeleted',
  'RolloutEnded',
] as const;
export type SkipReason = (typeof SKIP_REASONS)[number];

export const RETRY_REASONS = [
  /** It was blocked for spec.skipBlockedAfter. */
  'Blocked',
  /** The rollout was paused, or its window closed, before the host had been cordoned; or a tenant postponed the work. */
  'NotDue',
] as const;

export const TENANT_VERDICTS = ['Clear', 'Blocked', 'Unknown'] as const;

/** What an estimate takes a time for: one guest's drain, move and recovery, or a host's time from handover to return. */
export const ESTIMATED_TASKS = ['LiveMigrate', 'Restart', 'HostWork'] as const;
export type EstimatedTask = (typeof ESTIMATED_TASKS)[number];

/** Each comment names the finding's `object`, then its `detail`. */
export const OWN_ROLLOUT_BLOCKER_REASONS = [
  /** No object. */
  'NoHostSelected',
  /** No object; what is wrong with spec.windows or spec.hostSelector. */
  'InvalidSpec',
  /** No object; when the next window opens. */
  'OutsideWindow',
  /** An older HostRollout that is at work, and has some of the same hosts to do. */
  'EarlierRollout',
  /** A host that is not Ready, and so cannot start and counts against maxConcurrent. */
  'HostDown',
  /** A host that something else has closed, and that so cannot start and counts against maxConcurrent; what closed it. */
  'HostClosed',
  /** A host whose maintenance has ended; the taint, label or device that keeps VMs off it, and did not before. */
  'HostCannotTakeVMs',
  /** The GuestMaintenance of a guest that has left the last host. */
  'GuestNotBack',
] as const;
export type OwnRolloutBlockerReason = (typeof OWN_ROLLOUT_BLOCKER_REASONS)[number];

export const OWN_ROLLOUT_WARNING_REASONS = [
  /** A host that has come to match the selector since the rollout began. */
  'HostNotIncluded',
] as const;
export type OwnRolloutWarningReason = (typeof OWN_ROLLOUT_WARNING_REASONS)[number];

/** A rollout also repeats the findings of its hosts and their guests. */
export const ROLLOUT_BLOCKER_REASONS = [...OWN_ROLLOUT_BLOCKER_REASONS, ...BLOCKER_REASONS] as const;
export const ROLLOUT_WARNING_REASONS = [...OWN_ROLLOUT_WARNING_REASONS, ...WARNING_REASONS] as const;

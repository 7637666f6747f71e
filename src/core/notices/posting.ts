// Keeps a guest's Node, and the announcement on its Machine, in step with the work that is planned.

import {
  ANNOUNCEMENT_ANNOTATION,
  MAINTENANCE_LABEL,
  NOTICE_ANNOTATION,
  POSTPONE_ANNOTATION,
} from '../../api/ours/labels';
import type { Policy } from '../../api/ours/maintenance';
import type { TreatmentAction } from '../../api/ours/reasons';
import type { Machine } from '../../api/upstream/hypershift';
import type { Node } from '../../api/upstream/kubernetes';
import { hasTakenEffect, holdOn, type HoldPatch } from '../objects/holds';
import { parseDuration, toTimestamp } from '../objects/units';
import { tidy } from '../requests/findings';
import { type Announcement, announcementOn, hearTenant, noticeEndsAt, postponementEndsAt } from './announcement';
import type { Message, NoticeStep } from './steps';
import type { Work } from './work';

/** One guest of a tenant that answers. */
export interface Board {
  machine: Machine;
  node: Node | undefined;
  policy: Policy;
  now: number;
}

export interface Posting {
  announcement?: Announcement;
  steps: NoticeStep[];
  wakeAt?: number;
}

const TREATMENT_TEXT: Record<TreatmentAction, string> = {
  LiveMigrate: 'its virtual machine is live-migrated',
  Restart: 'its virtual machine is restarted',
  Stop: 'its virtual machine is stopped',
  DrainOnly: 'its virtual machine keeps running',
  Wait: 'its virtual machine is live-migrated, once it can be',
};

function describe({ reason, treatment, dueAt = 0 }: Work, announcement: Announcement, policy: Policy): string {
  const isDrained = treatment?.drainFirst !== false;
  const earliest = isDrained ? [noticeEndsAt(announcement, policy), postponementEndsAt(announcement, policy)] : [];
  const { maxPostpone } = policy.notice;
  return [
    `Maintenance is planned from ${toTimestamp(Math.max(announcement.since, dueAt, ...earliest))} on:`,
    `this node is ${isDrained ? '' : 'not '}drained, and ${TREATMENT_TEXT[treatment?.action ?? 'Restart']}.`,
    `Reason: ${tidy(reason) || 'none was given'}.`,
    isDrained && parseDuration(maxPostpone)
      ? `To put it off by up to ${maxPostpone} in all, set the annotation ${POSTPONE_ANNOTATION} to a time.`
      : [],
  ]
    .flat()
    .join(' ');
}

function announce(machine: Machine, announcement: Announcement | undefined): NoticeStep[] {
  const annotations = { [ANNOUNCEMENT_ANNOTATION]: announcement ? JSON.stringify(announcement) : null };
  const patch = { metadata: { labels: {}, annotations } };
  return hasTakenEffect(patch, machine) ? [] : [{ do: 'Announce', machine, patch }];
}

const post = (node: Node, patch: HoldPatch): NoticeStep[] =>
  hasTakenEffect(patch, node) ? [] : [{ do: 'PostNotice', node, patch }];

const tell = (node: Node | undefined, event: Message | undefined | false): NoticeStep[] =>
  node && event ? [{ do: 'TellGuest', node, event }] : [];

/** The Machine comes first: a tenant that refuses the notice on its Node must not stop the clock. */
export function postNotice(work: Work, { machine, node, policy, now }: Board, hasBegun = false): Posting {
  const stored = announcementOn(machine);
  const isNew = stored?.work !== work.id;
  const known = stored && !isNew ? stored : { work: work.id, since: now };
  const { announcement, answer, wakeAt } = hearTenant(known, { node, policy, dueAt: work.dueAt, hasBegun, now });
  if (hasBegun && !answer) return { steps: [], wakeAt };

  const message = describe(work, announcement, policy);
  const patch = {
    metadata: { labels: { [MAINTENANCE_LABEL]: 'scheduled' }, annotations: { [NOTICE_ANNOTATION]: message } },
  };
  const steps = [
    ...announce(machine, announcement),
    ...tell(node, isNew && !hasBegun && { reason: 'GuestDrainScheduled', message }),
    ...tell(node, answer),
    // A drain's hold has its own words there.
    ...(node && !hasBegun && !holdOn(node) ? post(node, patch) : []),
  ];
  return { announcement, steps, wakeAt };
}

/** The Node comes first, since the announcement is how we remember that it has a notice. A postponement goes with it. */
export function withdrawNotice({ machine, node }: Board): Posting {
  const isPosted = node?.metadata.labels?.[MAINTENANCE_LABEL] === 'scheduled';
  const metadata = {
    labels: { ...(isPosted && { [MAINTENANCE_LABEL]: null }) },
    annotations: { [POSTPONE_ANNOTATION]: null, ...(isPosted && { [NOTICE_ANNOTATION]: null }) },
  };
  const event = { reason: 'GuestDrainUnscheduled', message: 'No maintenance is planned for this node any more.' };
  return {
    steps: [
      ...(node ? post(node, { metadata }) : []),
      ...tell(node, isPosted && event),
      ...announce(machine, undefined),
    ],
  };
}

// What a tenant has been told of the work on one guest, and for how long it has put that off. It is stored on the Machine,
// where the tenant cannot change it and a recreated Node cannot lose it.

import { Temporal } from 'temporal-polyfill';
import { ANNOUNCEMENT_ANNOTATION, POSTPONE_ANNOTATION } from '../../api/ours/labels';
import type { Policy } from '../../api/ours/maintenance';
import { cut } from '../../api/text';
import type { Machine } from '../../api/upstream/hypershift';
import type { Node } from '../../api/upstream/kubernetes';
import { parseDuration, toTimestamp } from '../objects/units';
import { about, type Blocker, tidy, waitFor } from '../requests/findings';
import type { Message } from './steps';

export interface Announcement {
  /** The id of the work. Other work is announced afresh. */
  work: string;
  since: number;
  /** The tenant's last request, as it wrote it, and the Node that it is on. */
  asked?: { text: string; nodeUID: string };
  answeredAt?: number;
  /** When the work could have begun as the tenant first put it off. `maxPostpone` counts from here. */
  postponedFrom?: number;
  postponedUntil?: number;
}

/** Each answer is a write to the management cluster, so a tenant cannot have them faster. */
const ANSWER_INTERVAL_MS = 2000;
const MAX_ASKED_LENGTH = 64;

export function announcementOn({ metadata }: Machine): Announcement | undefined {
  try {
    return JSON.parse(metadata.annotations?.[ANNOUNCEMENT_ANNOTATION] ?? '') as Announcement;
  } catch {
    return undefined;
  }
}

const msOf = (duration: string): number => parseDuration(duration) ?? 0;

/** A tenant that cannot be reached has had no notice. But a policy that forces must not be held up by one. */
export const noticeRunsUnseen = ({ drain }: Policy): boolean => drain.onTimeout === 'Force';

export const noticeEndsAt = ({ since }: Announcement, { notice }: Policy): number => since + msOf(notice.lead);

/** The policy's limit applies as it is now. */
export const postponementEndsAt = (
  { postponedFrom = 0, postponedUntil = 0 }: Announcement,
  { notice }: Policy,
): number => (msOf(notice.maxPostpone) > 0 ? Math.min(postponedUntil, postponedFrom + msOf(notice.maxPostpone)) : 0);

/** Why the tenant's say holds up the guest's drain, and until when. */
export function delayOf(
  announcement: Announcement | undefined,
  nodeName: string,
  policy: Policy,
  now: number,
): { blocker: Blocker; until: number } | undefined {
  const guest = about('Node', { name: nodeName }, true);
  const hasLead = msOf(policy.notice.lead) > 0;
  if (!announcement) return hasLead ? { blocker: waitFor('NoticePeriod', guest), until: Infinity } : undefined;
  const [noticed, postponed] = [
    hasLead ? noticeEndsAt(announcement, policy) : 0,
    postponementEndsAt(announcement, policy),
  ];
  const until = Math.max(noticed, postponed);
  const blocker = waitFor(postponed > noticed ? 'Postponed' : 'NoticePeriod', guest, toTimestamp(until));
  return now < until ? { blocker, until } : undefined;
}

interface Hearing {
  node: Node | undefined;
  policy: Policy;
  /** When the work is due, if that is still to come. */
  dueAt?: number;
  hasBegun?: boolean;
  now: number;
}

/** Takes in what the tenant has written on the Node since it was last answered. */
export function hearTenant(
  announcement: Announcement,
  hearing: Hearing,
): { announcement: Announcement; answer?: Message; wakeAt?: number } {
  const { node, now } = hearing;
  const { asked, answeredAt = -Infinity } = announcement;
  const written = node?.metadata.annotations?.[POSTPONE_ANNOTATION];
  const text = written === undefined ? undefined : cut(written, MAX_ASKED_LENGTH);
  // A Node that was recreated has lost the annotation, and nobody took it off.
  const isSame = text === asked?.text || (text === undefined && asked?.nodeUID !== node?.metadata.uid);
  if (!node || isSame) return { announcement };
  if (now < answeredAt + ANSWER_INTERVAL_MS) return { announcement, wakeAt: answeredAt + ANSWER_INTERVAL_MS };

  const { answer, ...changes } = text === undefined ? WITHDRAWN : consider(text, announcement, hearing);
  const heard = { asked: text === undefined ? undefined : { text, nodeUID: node.metadata.uid }, answeredAt: now };
  return { announcement: { ...announcement, ...heard, ...changes }, answer };
}

type Decision = Pick<Announcement, 'postponedFrom' | 'postponedUntil'> & { answer: Message };

const WITHDRAWN: Decision = {
  postponedUntil: undefined,
  answer: { reason: 'GuestDrainPostponementWithdrawn', message: 'The work on this node is no longer postponed.' },
};

function parseTime(text: string): number | undefined {
  try {
    return Temporal.Instant.from(text.trim()).epochMilliseconds;
  } catch {
    return undefined;
  }
}

function consider(text: string, announcement: Announcement, { policy, dueAt = 0, hasBegun, now }: Hearing): Decision {
  const { maxPostpone } = policy.notice;
  const warning = (reason: string, why: string): Message => ({
    type: 'Warning',
    reason,
    message: `${POSTPONE_ANNOTATION}=${JSON.stringify(tidy(text))} ${why}`,
  });
  const refusal = (why: string): Message => warning('GuestDrainPostponementRefused', `is refused: ${why}.`);

  const wanted = parseTime(text);
  if (msOf(maxPostpone) === 0) return { answer: refusal("this cluster's maintenance policy allows no postponing") };
  if (wanted === undefined) return { answer: refusal('it must be a time with its zone, such as 2027-01-09T08:00:00Z') };
  if (hasBegun) return { answer: refusal('it comes too late, since the drain has begun') };
  if (wanted <= now)
    return { postponedUntil: undefined, answer: refusal('that time has passed, so nothing is postponed') };

  const postponedFrom = announcement.postponedFrom ?? Math.max(now, dueAt, noticeEndsAt(announcement, policy));
  const limit = postponedFrom + msOf(maxPostpone);
  const answer =
    wanted > limit
      ? warning(
          'GuestDrainPostponementLimited',
          `is later than the limit of ${maxPostpone} in all allows. The work is postponed until ${toTimestamp(limit)}.`,
        )
      : { reason: 'GuestDrainPostponed', message: `The work on this node is postponed until ${toTimestamp(wanted)}.` };
  return { postponedFrom, postponedUntil: Math.min(wanted, limit), answer };
}

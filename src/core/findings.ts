import type { Blocker, Subject, Warning } from '../api/maintenance';
import { keyOf, type KubeObject, type Ref } from '../api/object';
import type { BlockerReason, WarningReason } from '../api/reasons';
import type { Verdict } from './conditions';
import { BLOCKER_TEXT, WARNING_TEXT } from './messages';
import { toTimestamp } from './units';

/** A blocker before it is known how long it has been there. */
export type Obstacle = Omit<Blocker, 'since'>;

const MAX_PER_REASON = 5;
const MAX_FINDINGS = 20;
const MAX_DETAIL_LENGTH = 300;

export function about(kind: string, target: KubeObject | Ref, inTenant?: boolean): Subject {
  const { namespace, name } = 'metadata' in target ? target.metadata : target;
  return { kind, namespace, name, inTenant: inTenant || undefined };
}

/** Details can come from a tenant, so they are kept short and on one line. */
export const tidy = (text: string | undefined): string | undefined =>
  text?.slice(0, MAX_DETAIL_LENGTH).replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' ');

export function waitFor(reason: BlockerReason, object?: Subject, text?: string): Obstacle {
  const detail = tidy(text);
  const message = BLOCKER_TEXT[reason](object ? keyOf(object) : '', detail);
  return { reason, object, detail, message, selfResolving: true };
}

/** Waiting will never help. */
export const stuckOn = (reason: BlockerReason, object?: Subject, detail?: string): Obstacle => ({
  ...waitFor(reason, object, detail),
  selfResolving: false,
});

export function warn(reason: WarningReason, object: Subject, text?: string): Warning {
  const detail = tidy(text);
  return { reason, object, detail, message: WARNING_TEXT[reason](keyOf(object), detail) };
}

interface Finding {
  reason: string;
  message: string;
  object?: Subject;
}

const identityOf = ({ reason, object }: Finding): string => `${reason} ${object ? keyOf(object) : ''}`;

/** Without repeats, in an order that is stable between passes, and short enough for a status. */
export function condense<T extends Finding>(findings: T[], limit = MAX_FINDINGS): T[] {
  const urgency = (finding: T): number => ('selfResolving' in finding && !finding.selfResolving ? 0 : 1);
  const sorted = findings.toSorted((a, b) => urgency(a) - urgency(b) || identityOf(a).localeCompare(identityOf(b)));

  const byReason = new Map<string, Map<string, T>>();
  for (const finding of sorted) {
    const group = byReason.get(finding.reason) ?? new Map<string, T>();
    if (!group.has(identityOf(finding))) byReason.set(finding.reason, group.set(identityOf(finding), finding));
  }
  const kept = [...byReason.values()].flatMap((group) => {
    const count = group.size > MAX_PER_REASON ? { count: group.size } : {};
    return [...group.values()].slice(0, MAX_PER_REASON).map((finding) => ({ ...finding, ...count }));
  });
  return kept.sort((a, b) => urgency(a) - urgency(b)).slice(0, limit);
}

export function toBlockers<T extends Finding>(
  obstacles: T[],
  previous: (Finding & { since: string })[] = [],
  now: number,
): (T & { since: string })[] {
  const since = new Map(previous.map((blocker) => [identityOf(blocker), blocker.since]));
  return condense(obstacles).map((found) => ({ since: since.get(identityOf(found)) ?? toTimestamp(now), ...found }));
}

export const blockedVerdict = ([first]: Finding[]): Verdict =>
  first
    ? { holds: true, reason: first.reason, message: first.message }
    : { holds: false, reason: 'NothingInTheWay', message: 'Nothing is in the way.' };

export const needsAPerson = ({ selfResolving }: { selfResolving: boolean }): boolean => !selfResolving;

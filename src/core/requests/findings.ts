import { keyOf, type KubeObject, type Ref } from '../../api/object';
import type { StoredBlocker, Subject, Warning } from '../../api/ours/maintenance';
import { type BlockerReason, OUTAGE_REASONS } from '../../api/ours/reasons';
import { cut } from '../../api/text';
import { toTimestamp } from '../objects/units';
import type { Verdict } from './conditions';
import { BLOCKER_TEXT, type FindingText, WARNING_TEXT } from './messages';

/** A blocker before it is known how long it has been there. */
export type Blocker<Reason extends string = BlockerReason> = Omit<StoredBlocker, 'since' | 'reason'> & {
  reason: Reason;
};

const MAX_PER_REASON = 5;
const MAX_FINDINGS = 20;
const MAX_DETAIL_LENGTH = 300;

/** Waits that usually pass. One that has lasted this long needs a person after all. */
const PATIENCE_MS: Partial<Record<string, number>> = {
  // A controller replaces a pod within moments of losing it.
  WorkloadShort: 15_000,
  // Some storage drivers unplug through the instance, which a held stop does not hinder.
  UnplugHeld: 30_000,
  // The cloud controller refreshes addresses every 5 minutes.
  AddressMismatch: 6 * 60_000,
  RequestFailed: 2 * 60_000,
  EvictionRefused: 10 * 60_000,
  VolumeAttached: 10 * 60_000,
  SurgeStalled: 15 * 60_000,
  SpareJoining: 20 * 60_000,
} satisfies Partial<Record<BlockerReason, number>>;

export function about(kind: string, target: KubeObject | Ref, inTenant?: boolean): Subject {
  const { namespace, name } = 'metadata' in target ? target.metadata : target;
  return { kind, namespace, name, inTenant: inTenant || undefined };
}

/** Details can come from a tenant, so they are kept short and on one line. */
export const tidy = (text: string | undefined): string | undefined =>
  text && cut(text, MAX_DETAIL_LENGTH).replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' ');

/** A finding's message, from its object's name and its detail. */

export interface Findings<B extends string, W extends string> {
  /** A blocker that may pass by itself. */
  waitFor(reason: B, object?: Subject, detail?: string): Blocker<B>;
  /** A blocker that needs a person: waiting will never help. */
  stuckOn(reason: B, object?: Subject, detail?: string): Blocker<B>;
  warn(reason: W, object: Subject, detail?: string): Omit<Warning, 'reason'> & { reason: W };
}

/** Makes findings for a kind of request, from the messages of the reasons that it has. */
export function findingsOf<B extends string, W extends string>(
  blockerTexts: Record<B, FindingText>,
  warningTexts: Record<W, FindingText>,
): Findings<B, W> {
  const describe = (text: FindingText, object?: Subject, detail?: string): Omit<Warning, 'reason'> => ({
    object,
    detail: tidy(detail),
    message: text(object ? keyOf(object) : '', tidy(detail)),
  });
  return {
    waitFor: (reason, ...facts) => ({ reason, ...describe(blockerTexts[reason], ...facts), selfResolving: true }),
    stuckOn: (reason, ...facts) => ({ reason, ...describe(blockerTexts[reason], ...facts), selfResolving: false }),
    warn: (reason, ...facts) => ({ reason, ...describe(warningTexts[reason], ...facts) }),
  };
}

export const { waitFor, stuckOn, warn } = findingsOf(BLOCKER_TEXT, WARNING_TEXT);

interface Finding {
  reason: string;
  message: string;
  object?: Subject;
  tenant?: Ref;
}

const identityOf = ({ reason, object, tenant }: Finding): string =>
  [reason, object && keyOf(object), tenant && keyOf(tenant)].join(' ');

/** A guest's finding as a host repeats it. Tenants may well have budgets and pods of the same name. */
export const inTenantsName = <T extends Finding>(finding: T, tenant: Required<Ref> | undefined): T =>
  tenant ? { ...finding, tenant, message: `In tenant ${keyOf(tenant)}: ${finding.message}` } : finding;

/** A blocker that needs a person comes first, and so does a warning that a workload will be down. */
const urgency = (finding: Finding): number =>
  Number('selfResolving' in finding ? finding.selfResolving : !OUTAGE_REASONS.some((one) => one === finding.reason));

/** Without repeats, in an order that is stable between passes, and short enough for a status. */
export function condense<T extends Finding>(findings: T[], limit = MAX_FINDINGS): T[] {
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

type Dated = Finding & { since: string };

const patienceEndsAt = ({ reason, since }: Dated): number => Date.parse(since) + (PATIENCE_MS[reason] ?? Infinity);

export function toBlockers<T extends Finding>(blockers: T[], previous: Dated[] = [], now: number): (T & Dated)[] {
  const since = new Map(previous.map((blocker) => [identityOf(blocker), blocker.since]));
  const dated = blockers.map((found) => ({ since: since.get(identityOf(found)) ?? toTimestamp(now), ...found }));
  return condense(
    dated.map((blocker) => (now < patienceEndsAt(blocker) ? blocker : { ...blocker, selfResolving: false })),
  );
}

/** When the next of these blockers will have lasted too long to be called a passing wait. */
export const nextImpatience = (blockers: (Dated & { selfResolving: boolean })[] = []): number =>
  Math.min(...blockers.filter(({ selfResolving }) => selfResolving).map(patienceEndsAt));

const isDeadline = ({ reason }: Finding): boolean => reason === 'DeadlineExceeded';

/** The blocker to show where there is room for one. A passed deadline is no cause, so the late guest's own comes first. */
export function mainBlocker<T extends Finding>(blockers: T[] = []): T | undefined {
  const deadline = blockers.find(isDeadline);
  const isTheLateGuests = ({ tenant }: T): boolean => !deadline || tenant?.name === deadline.tenant?.name;
  return blockers.find((one) => !isDeadline(one) && isTheLateGuests(one)) ?? deadline;
}

/** For a status line: the main blocker, and the deadline if that has passed. */
export function describeBlockers(blockers: Finding[] = []): string | undefined {
  const messages = new Set([mainBlocker(blockers), blockers.find(isDeadline)].flatMap((one) => one?.message ?? []));
  return [...messages].join(' ') || undefined;
}

/** For a status line: the first warning in full, and the reasons of the rest. */
export function describeWarnings([first, ...rest]: Finding[] = []): string | undefined {
  const others = [...new Set(rest.map(({ reason }) => reason))];
  const more = rest.length > 0 ? ` More warnings: ${others.join(', ')}.` : '';
  return first && `Warning: ${first.message}${more}`;
}

/** A preview knows nothing of a tenant until it has connected. */
export const STILL_LOOKING: Verdict = {
  holds: undefined,
  reason: 'Connecting',
  message: 'Still connecting to a tenant, so more may be in the way.',
};

export function blockedVerdict(blockers: Finding[]): Verdict {
  const [first] = blockers;
  return first
    ? { holds: true, reason: first.reason, message: describeBlockers(blockers) ?? first.message }
    : { holds: false, reason: 'NothingInTheWay', message: 'Nothing is in the way.' };
}

export const needsAPerson = ({ selfResolving }: { selfResolving: boolean }): boolean => !selfResolving;

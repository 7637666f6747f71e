import { keyOf, type Ref } from '../../api/object';
import type { RolloutHost } from '../../api/ours/rollouts';
import { previewHost } from '../hosts/plan';
import { observeHost } from '../hosts/snapshot';
import { toTimestamp } from '../objects/units';
import { remembered } from '../placement/layout';
import { condense, inTenantsName, toBlockers } from '../requests/findings';
import { countVMs } from './selection';
import type { RolloutSnapshot, RolloutWait } from './snapshot';

const MIN_RECHECK_MS = 20_000;
/** Each pass stores the whole status, so a large site is checked less often. */
const RECHECK_MS_PER_VM = 250;
/** Shared among the hosts, so that the status stays far below etcd's limit. */
const MAX_FINDINGS = 1000;

const checkedAtOf = ({ checkedAt }: RolloutHost): number => Date.parse(checkedAt ?? '') || 0;

/** Runs each host's own preview. All are checked in one pass, so that each tenant is listed only once. */
export const previewHosts: RolloutWait = (snapshot) => {
  const { status, management, now } = snapshot;
  const toDo = status.hosts.filter(({ skipped }) => !skipped);
  const weightOf = ({ name }: RolloutHost): number => Math.max(1, countVMs(name, management));
  const recheckMs = Math.max(MIN_RECHECK_MS, RECHECK_MS_PER_VM * toDo.reduce((sum, row) => sum + weightOf(row), 0));
  const isDue = (row: RolloutHost): boolean => !row.skipped && now >= checkedAtOf(row) + recheckMs;

  const limit = Math.floor(MAX_FINDINGS / toDo.length);
  const hosts = status.hosts.map((row) => (isDue(row) ? check(row, limit, snapshot) : row));
  const rows = hosts.filter(({ skipped }) => !skipped);
  return {
    notes: { hosts, isIncomplete: rows.some(({ checkedAt }) => !checkedAt) },
    blockers: rows.flatMap(({ blockers = [] }) => blockers),
    warnings: rows.flatMap(({ warnings = [] }) => warnings),
    // Storing what was found starts the next pass, and so does a tenant that has connected.
    wakeAt: Math.min(...rows.map((row) => checkedAtOf(row) + recheckMs).filter((time) => time > now)),
  };
};

/** Blockers are listed first, so they are all there if a warning is. */
export const mayOmitBlockers = ({ unlisted, warnings }: RolloutHost): boolean => Boolean(unlisted) && !warnings?.length;

/** Shortens each tenant's findings apart, and takes from them in turn, so that no tenant's hide another's. */
function forEachTenant<T extends { tenant?: Ref }, U>(findings: T[], shorten: (theirs: T[]) => U[]): U[] {
  const byTenant = new Map<string, T[]>();
  for (const one of findings) remembered(byTenant, one.tenant ? keyOf(one.tenant) : '', () => []).push(one);
  return [...byTenant.values()]
    .flatMap((theirs) => shorten(theirs).map((finding, rank) => ({ finding, rank })))
    .sort((a, b) => a.rank - b.rank)
    .map(({ finding }) => finding);
}

function check(row: RolloutHost, limit: number, snapshot: RolloutSnapshot): RolloutHost {
  const { management, settings, now, inquiries, attempts } = snapshot;
  const ask = { hostName: row.name, isPreview: true };
  const found = previewHost(observeHost(ask, { management, settings, now }, { inquiries, attempts }));
  if (found.notes?.isConnecting) return { ...row, checkedAt: undefined };

  const ofHost = <T>(finding: T): T & { host: string } => ({ ...finding, host: row.name });
  const ofGuests = found.notes?.guests?.flatMap(({ warnings = [], tenant }) =>
    warnings.map((one) => inTenantsName(one, tenant)),
  );
  // A guest's blockers come dated from now, since this preview keeps no row for each guest.
  const undated = (found.blockers ?? []).map(({ reason, message, detail, object, count, tenant, selfResolving }) =>
    ofHost({ reason, message, detail, object, count, tenant, selfResolving }),
  );
  const blockers = forEachTenant(undated, (theirs) => toBlockers(theirs, row.blockers, now));
  const warnings = forEachTenant([...(ofGuests ?? []), ...(found.warnings ?? [])].map(ofHost), (theirs) =>
    condense(theirs),
  );
  const listed = {
    blockers: blockers.slice(0, limit),
    warnings: warnings.slice(0, Math.max(0, limit - blockers.length)),
  };
  const unlisted = blockers.length + warnings.length - listed.blockers.length - listed.warnings.length;
  return { ...row, ...listed, unlisted: unlisted || undefined, checkedAt: toTimestamp(now) };
}

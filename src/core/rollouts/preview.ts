import type { RolloutHost } from '../../api/ours/rollouts';
import { previewHost } from '../hosts/plan';
import { observeHost } from '../hosts/snapshot';
import { toTimestamp } from '../objects/units';
import { condense, inTenantsName, toBlockers } from '../requests/findings';
import { countVMs } from './selection';
import type { RolloutSnapshot, RolloutWait } from './snapshot';

const RECHECK_MS = 20_000;
/** A pass has a limit on CPU time, so a large site is checked over several. */
const VMS_PER_PASS = 20;
/** Shared among the hosts, so that the status stays far below etcd's limit. */
const MAX_FINDINGS = 1000;

const checkedAtOf = ({ checkedAt }: RolloutHost): number => Date.parse(checkedAt ?? '') || 0;

/** Runs each host's own preview, those first that were checked longest ago. */
export const previewHosts: RolloutWait = (snapshot) => {
  const { status, management, now } = snapshot;
  const toDo = status.hosts.filter(({ skipped }) => !skipped);
  const due = toDo
    .filter((row) => now >= checkedAtOf(row) + RECHECK_MS)
    .sort((a, b) => checkedAtOf(a) - checkedAtOf(b));

  const checked = new Map<RolloutHost, RolloutHost>();
  let vms = 0;
  for (const row of due) {
    if (vms >= VMS_PER_PASS) break;
    vms += Math.max(1, countVMs(row.name, management));
    checked.set(row, check(row, Math.floor(MAX_FINDINGS / toDo.length), snapshot));
  }

  const hosts = status.hosts.map((row) => checked.get(row) ?? row);
  const rows = hosts.filter(({ skipped }) => !skipped);
  return {
    notes: { hosts, isIncomplete: rows.some(({ checkedAt }) => !checkedAt) },
    blockers: rows.flatMap(({ blockers = [] }) => blockers),
    warnings: rows.flatMap(({ warnings = [] }) => warnings),
    // Storing what was found starts the next pass, and so does a tenant that has connected.
    wakeAt: Math.min(...rows.map((row) => checkedAtOf(row) + RECHECK_MS).filter((time) => time > now)),
  };
};

function check(row: RolloutHost, limit: number, snapshot: RolloutSnapshot): RolloutHost {
  const { management, settings, now, withTenant, attempts } = snapshot;
  const ask = { hostName: row.name, isPreview: true };
  const found = previewHost(observeHost(ask, { management, settings, now }, { withTenant, attempts }));
  if (found.notes?.isConnecting) return { ...row, checkedAt: undefined };

  const ofHost = <T>(finding: T): T & { host: string } => ({ ...finding, host: row.name });
  const ofGuests = found.notes?.guests?.flatMap(({ warnings = [], tenant }) =>
    warnings.map((one) => inTenantsName(one, tenant)),
  );
  // A guest's blockers come dated from now, since this preview keeps no row for each guest.
  const undated = (found.blockers ?? []).map(({ reason, message, detail, object, count, tenant, selfResolving }) =>
    ofHost({ reason, message, detail, object, count, tenant, selfResolving }),
  );
  const blockers = toBlockers(undated, row.blockers, now);
  const warnings = condense([...(ofGuests ?? []), ...(found.warnings ?? [])].map(ofHost), Infinity);
  const listed = {
    blockers: blockers.slice(0, limit),
    warnings: warnings.slice(0, Math.max(0, limit - blockers.length)),
  };
  const unlisted = blockers.length + warnings.length - listed.blockers.length - listed.warnings.length;
  return { ...row, ...listed, unlisted: unlisted || undefined, checkedAt: toTimestamp(now) };
}

import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../../api/object';
import { type GuestMaintenance, type HostMaintenance, HostMaintenances } from '../../api/ours/maintenance';
import { HybridNodePools, NodePoolMoves } from '../../api/ours/pools';
import { type HostRollout, HostRollouts } from '../../api/ours/rollouts';
import { targetBlocker } from '../../core/hosts/preconditions';
import { about, warn } from '../../core/requests/findings';
import { isEnded, maintenancesOfHost, vmOf } from '../../core/requests/records';
import { awaitTime } from '../../core/requests/schedule';
import { poolPermissions } from '../pools';
import { rolloutPermissions, whyRefused } from '../rollouts/admission';
import type { Context } from '../runtime/context';
import { whyNoMorePreviews } from './open-previews';
import { guestPermissions, hostPermissions, missingPermissions, type Permission } from './permissions';
import type { AdmissionRequest, Answer } from './review';
import { addFinalizer, stamp, startsWork, type Submitted } from './stamps';

const POOLS_ARE_OFF =
  'Mixed pools and moves are switched off. Set the chart value pools.virtualMachines.enabled or pools.bareMetal.enabled.';

/** Our own kinds: nobody gets the controller to do what they may not, or to name someone else as the requester. */
export async function admitRequest(review: AdmissionRequest, context: Context): Promise<Answer> {
  const given = review.object as Submitted;
  const request = { ...given, metadata: { ...given.metadata, namespace: review.namespace } };
  const before = (review.oldObject ?? undefined) as Submitted | undefined;
  const { username } = review.userInfo;
  // Schema validation comes after us, and has better words for a malformed request.
  const asksForSomething = request.spec && !isDeepStrictEqual(request.spec, before?.spec);

  const needed = asksForSomething ? permissionsFor(request, before, context) : [];
  const missing = await missingPermissions(context.client, review.userInfo, needed);
  if (missing.length > 0) {
    const message = `${username} may not ask for this without the right to ${missing.join(' and ')}`;
    return { allowed: false, code: 403, message };
  }

  const refusal = asksForSomething ? await refusalOf(request, before, context) : undefined;
  if (refusal) return { allowed: false, code: 400, message: refusal };
  const warning = asksForSomething ? warningFor(request) : undefined;
  return { allowed: true, warning, patch: [...stamp(request, before, username), ...addFinalizer(request, before)] };
}

export function permissionsFor(
  request: KubeObject,
  before: KubeObject | undefined,
  { management }: Context,
): Permission[] {
  switch (request.kind) {
    case 'GuestMaintenance':
      return guestPermissions(request as GuestMaintenance, before as GuestMaintenance | undefined);
    case 'HostMaintenance':
      return hostPermissions(request as HostMaintenance);
    case 'HostRollout':
      return rolloutPermissions(request as HostRollout, before as HostRollout | undefined, management);
    case 'HybridNodePool':
    case 'NodePoolMove':
      return poolPermissions(request, (ref) => management.tenants.get(ref));
    default:
      throw new Error(`no permissions are defined for ${request.kind}`);
  }
}

async function refusalOf(
  request: Submitted,
  before: Submitted | undefined,
  context: Context,
): Promise<string | undefined> {
  const excess = !before && request.spec?.dryRun && (await whyNoMorePreviews(request, context));
  if (excess) return excess;
  if (request.kind === HostRollouts.kind)
    return whyRefused(request as HostRollout, before as HostRollout | undefined, context.management);
  const isForPools = request.kind === HybridNodePools.kind || request.kind === NodePoolMoves.kind;
  // No loop would give it a status, or remove its finalizer.
  if (isForPools && !context.management.followsPools && (!before || startsWork(request, before))) return POOLS_ARE_OFF;
  const closesHost = request.kind === HostMaintenances.kind && startsWork(request, before);
  return closesHost ? wrongHost(request as HostMaintenance, context) : undefined;
}

async function wrongHost({ metadata, spec }: HostMaintenance, context: Context): Promise<string | undefined> {
  const { client, management } = context;
  if (typeof spec?.nodeName !== 'string') return undefined;
  // Whatever has the host now may well be over by the time that a scheduled request is due.
  if (!awaitTime(spec.notBefore, Date.now()).isDone)
    return targetBlocker(spec.nodeName, undefined, management)?.message;
  const others = maintenancesOfHost(spec.nodeName, management).filter((one) => one.metadata.name !== metadata.name);
  // The same user may have ended the earlier one a moment ago, which the cache has yet to hear of.
  const live = await Promise.all(
    others.map((one) => client.list(HostMaintenances, { fieldSelector: `metadata.name=${one.metadata.name}` })),
  );
  const earlier = live.flat().find((one) => !isEnded(one) && !one.status?.endedAt);
  return targetBlocker(spec.nodeName, earlier, management)?.message;
}

function warningFor(request: Submitted): string | undefined {
  const guest = request as GuestMaintenance;
  const isIgnored = guest.spec.force && guest.spec.action === 'DrainOnly' && !guest.spec.ended;
  return isIgnored ? warn('ForceIgnored', about('VirtualMachine', vmOf(guest))).message : undefined;
}

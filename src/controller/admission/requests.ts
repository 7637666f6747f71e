import { isDeepStrictEqual } from 'node:util';
import { CAUSE_ANNOTATION, FORCED_BY_ANNOTATION, REQUESTER_ANNOTATION } from '../../api/ours/labels';
import type { GuestMaintenance, HostMaintenance } from '../../api/ours/maintenance';
import type { KubeObject } from '../../api/object';
import { targetBlocker } from '../../core/hosts/preconditions';
import { maintenancesOfHost } from '../../core/requests/records';
import type { Context } from '../runtime/context';
import { poolPermissions } from '../pools';
import { guestPermissions, hostPermissions, missingPermissions, type Permission } from './permissions';
import type { AdmissionRequest, Answer } from './review';

type Request = KubeObject & { spec?: { dryRun?: boolean; force?: object } };

/** Our own kinds: nobody gets the controller to do what they may not, or to name someone else as the requester. */
export async function admitRequest(review: AdmissionRequest, context: Context): Promise<Answer> {
  const given = review.object as Request;
  const request = { ...given, metadata: { ...given.metadata, namespace: review.namespace } };
  const before = (review.oldObject ?? undefined) as Request | undefined;
  // Schema validation comes after us, and has better words for a malformed request.
  const asksForSomething = request.spec && !isDeepStrictEqual(request.spec, before?.spec);

  const needed = asksForSomething ? permissionsFor(request, before, context) : [];
  const missing = await missingPermissions(context.client, review.userInfo, needed);
  if (missing.length > 0) {
    return {
      allowed: false,
      code: 403,
      message: `${review.userInfo.username} may not ask for this without the right to ${missing.join(' and ')}`,
    };
  }

  const becomesReal = !request.spec?.dryRun && (!before || before.spec?.dryRun === true);
  const blocker = becomesReal && request.kind === 'HostMaintenance' && wrongHost(request as HostMaintenance, context);
  if (blocker) return { allowed: false, code: 400, message: blocker };
  return { allowed: true, patch: stamp(request, before, review.userInfo.username) };
}

function permissionsFor(request: Request, before: Request | undefined, { management }: Context): Permission[] {
  switch (request.kind) {
    case 'GuestMaintenance':
      return guestPermissions(request as GuestMaintenance, before as GuestMaintenance | undefined);
    case 'HostMaintenance':
      return hostPermissions(request as HostMaintenance);
    case 'HybridNodePool':
    case 'NodePoolMove':
      return poolPermissions(request, (ref) => management.tenants.get(ref));
    default:
      throw new Error(`no permissions are defined for ${request.kind}`);
  }
}

function wrongHost({ metadata, spec }: HostMaintenance, { management }: Context): string | undefined {
  if (typeof spec?.nodeName !== 'string') return undefined;
  const earlier = maintenancesOfHost(spec.nodeName, management).find((other) => other.metadata.name !== metadata.name);
  return targetBlocker(spec.nodeName, earlier, management)?.message;
}

function stamp(request: Request, before: Request | undefined, user: string): object[] {
  const kept = before?.metadata.annotations ?? {};
  // Whoever last shaped a dry run, or made it real, is the one who asked.
  const asks = !before || (before.spec?.dryRun && !isDeepStrictEqual(request.spec, before.spec));
  const forces = request.spec?.force && (asks || !before.spec?.force);
  const annotations = {
    ...request.metadata.annotations,
    [REQUESTER_ANNOTATION]: asks ? user : kept[REQUESTER_ANNOTATION],
    [FORCED_BY_ANNOTATION]: forces ? user : kept[FORCED_BY_ANNOTATION],
    [CAUSE_ANNOTATION]: kept[CAUSE_ANNOTATION],
  };
  return [{ op: 'add', path: '/metadata/annotations', value: annotations }];
}

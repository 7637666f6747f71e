import { resource } from '../../api/object';
import { API_VERSION } from '../../api/ours/labels';
import { HybridNodePools } from '../../api/ours/pools';
import { HostRollouts } from '../../api/ours/rollouts';
import type { Request } from '../../core/requests/plan';
import { rightsOverHost } from '../../core/requests/rights';
import type { Context } from '../runtime/context';
import { announce } from '../telemetry/events';
import { missingPermissions, type Permission } from './permissions';
import { permissionsFor } from './requests';
import type { AdmissionRequest, Answer } from './review';

/** Says who deleted a request that was at work. It refuses nothing: the chart's policy guest-drain-ending does, after this. */
export async function recordDeletion(review: AdmissionRequest, context: Context): Promise<Answer> {
  if (review.dryRun || !review.isAuthentic) return { allowed: true };
  const request = review.oldObject as Request;
  const missing = await missingPermissions(context.client, review.userInfo, permissionsToDelete(request, context));
  if (missing.length === 0) {
    const happening = { reason: 'Deleted', message: `Deleted by ${review.userInfo.username}.` };
    announce(context, resource(API_VERSION, request.kind ?? ''), request, happening);
  }
  return { allowed: true };
}

/** Those of starting it, unforced. Deleting a pool only removes, so it takes no right to create. */
export function permissionsToDelete(request: Request, context: Context): Permission[] {
  // The chart's policy cannot ask about a list of hosts.
  if (request.kind === HostRollouts.kind) return rightsOverHost();
  return permissionsFor(request, request, context).filter(
    ({ verb }) => request.kind !== HybridNodePools.kind || verb === 'delete',
  );
}

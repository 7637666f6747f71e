import { FINALIZER } from '../../api/ours/labels';
import { isDeleting } from '../../api/object';
import { type HostPlan, planHost } from '../../core/hosts/plan';
import { saveStatus, setFinalizer } from '../../kube/writes';
import { type Context, snapshotOf } from '../runtime/context';
import type { Pass } from '../runtime/loop';
import { hostEssentials, postponement } from '../runtime/status-throttle';
import { reportWatchLost } from '../runtime/watch-lost';
import { publish } from './publish';
import { takeHostStep } from './steps';

export async function reconcileHost({ key, withTenant, failure }: Pass, context: Context): Promise<number | undefined> {
  const { hostMaintenances, evictor } = context.management;
  const seen = hostMaintenances.get({ name: key });
  if (!seen) return undefined;
  const request = isDeleting(seen) ? seen : await setFinalizer(hostMaintenances, seen, FINALIZER, !seen.spec.dryRun);

  let plan: HostPlan;
  try {
    plan = planHost(request, snapshotOf(context), { withTenant, attempts: evictor.attempts, failure });
  } catch (error) {
    return reportWatchLost(hostMaintenances, request, error);
  }
  const postponedUntil = postponement(request, plan.status, hostEssentials, Date.now());
  const saved = postponedUntil ? request : await saveStatus(hostMaintenances, request, plan.status);
  if (!postponedUntil && !request.spec.dryRun) publish(request, plan.status, context);
  for (const step of plan.steps) await takeHostStep(step, context);
  if (plan.isOver) await setFinalizer(hostMaintenances, saved, FINALIZER, false);
  return Math.min(plan.wakeAt, postponedUntil ?? Infinity);
}

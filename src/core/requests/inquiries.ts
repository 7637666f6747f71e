import type { HostedCluster } from '../../api/upstream/hypershift';
import type { TenantAccess, WithTenant } from '../objects/cluster';

/**
 * How a preview of many guests hands out its costly parts. Each is worked out in a turn of its own, and previews that
 * name the same topic share the answer. So `work` must be pure, and the topic must name all that it takes from the request.
 *
 * The answer is undefined until then, and the plan is made again once it is known.
 */
export interface Inquiries {
  ofSite<T>(topic: string, work: () => T): T | undefined;
  /** For work that is too long for one turn. Each item is taken in a turn of its own. */
  inSteps<T>(topic: string, work: () => Iterable<T>): T[] | undefined;
  ofTenant<T>(tenant: HostedCluster, topic: string, work: (access: TenantAccess) => T): T | undefined;
}

export const answeredAtOnce = (withTenant: WithTenant): Inquiries => ({
  ofSite: (_topic, work) => work(),
  inSteps: (_topic, work) => [...work()],
  ofTenant: (tenant, _topic, work) => withTenant(tenant, work),
});

import type { Ref } from '../../api/object';
import { HOST_LABEL, TENANT_LABEL } from '../../api/ours/labels';
import type { Request } from '../../core/requests/plan';

export type Labels = Record<string, string>;
export type Sample = [Labels, number];

/** `namespace` is taken: Prometheus sets it to ours, and OpenShift routes alerts by it. */
export const TENANT_LABELS = ['tenant', 'tenant_namespace'];
export const PLACE_LABELS = [...TENANT_LABELS, 'host'];

export const tenantLabels = (tenant: Ref | undefined): Labels =>
  tenant ? { tenant: tenant.name, tenant_namespace: tenant.namespace ?? '' } : {};

type Placed = Request & { spec: { nodeName?: string }; status?: { tenant?: Ref | string; fromHost?: string } };

/** The tenant and the host of any kind of request, as far as it has them. */
export function placeOf({ metadata: { namespace, labels = {} }, spec, status = {} }: Placed): Labels {
  // The request's labels come last, because a long name is cut there.
  const tenant = status.tenant ?? labels[TENANT_LABEL];
  const host = spec.nodeName ?? status.fromHost ?? labels[HOST_LABEL];
  // A request that gives only its tenant's name lives beside the HostedCluster.
  return { ...tenantLabels(typeof tenant === 'string' ? { namespace, name: tenant } : tenant), ...(host && { host }) };
}

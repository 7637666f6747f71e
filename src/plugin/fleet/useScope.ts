import { useActiveNamespace } from '@openshift-console/dynamic-plugin-sdk';
import { GuestMaintenances } from '../../api/ours/maintenance';
import { accessTo, usePermission } from '../shared/cluster/permissions';
import type { Query } from '../shared/cluster/watch';

const ALL_NAMESPACES = '#ALL_NS#';

interface Scope {
  /** Undefined until the viewer's permissions are known. */
  isFleetWide: boolean | undefined;
  /** Null while there is nothing to watch. */
  query: Query | null;
}

/** The whole fleet for those who may see it, whichever project they were last in. For others, that project. */
export function useScope(): Scope {
  const isFleetWide = usePermission(accessTo('list', GuestMaintenances));
  const [namespace] = useActiveNamespace();
  if (isFleetWide) return { isFleetWide, query: {} };
  return { isFleetWide, query: isFleetWide === false && namespace !== ALL_NAMESPACES ? { namespace } : null };
}

import type { SetFeatureFlag } from '@openshift-console/dynamic-plugin-sdk';
import { useEffect } from 'react';
import { HostMaintenances } from '../api/ours/maintenance';
import { isUnderWay } from '../core/records/maintenance';
import { accessTo, usePermission } from './shared/cluster/permissions';
import { useControllerNamespace } from './shared/cluster/useControllerNamespace';
import { usePulse } from './shared/cluster/usePulse';
import { useList } from './shared/cluster/watch';

/**
 * The Node list asks for its statuses again only when a watch or a flag changes, and no watch changes when the
 * controller stops. This runs on every page of the console, so it follows the Lease only while a host is maintained.
 */
export function usePulseFlag(setFeatureFlag: SetFeatureFlag): void {
  const hosts = useList(HostMaintenances, usePermission(accessTo('list', HostMaintenances)) ? {} : null);
  const isBeating = usePulse(useControllerNamespace(hosts.data.some(isUnderWay))) === 'beating';
  useEffect(() => {
    setFeatureFlag('GUEST_DRAIN_PULSE', isBeating);
  }, [setFeatureFlag, isBeating]);
}

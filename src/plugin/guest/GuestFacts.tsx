import type { ReactNode } from 'react';
import { type GuestStatus, MaintenancePolicies } from '../../api/ours/maintenance';
import { controlPlaneNamespaceOf, NodePools } from '../../api/upstream/hypershift';
import type { VirtualMachine } from '../../api/upstream/kubevirt';
import { protectionOf, useGatedNamespaces, useUnreachable } from '../policy/protection';
import { ProtectionLabel } from '../policy/ProtectionLabel';
import { usePolicyDefaults } from '../shared/cluster/installation';
import { useObject } from '../shared/cluster/watch';
import { Facts } from '../shared/Facts';
import { useT } from '../shared/i18n';
import { HostLink, ObjectLink, TenantLink } from '../shared/ObjectLink';
import { useGuest } from './useGuest';

export function GuestFacts({ vm, last }: { vm: VirtualMachine; last?: GuestStatus }): ReactNode {
  const t = useT();
  const { tenant, nodePool, guestNode, host, isIdentifying } = useGuest(vm, last);
  const policy = useObject(MaintenancePolicies, tenant);
  const defaults = usePolicyDefaults();
  const { gated, isLoading } = useGatedNamespaces();
  const errors = useUnreachable();
  const unreachable = tenant && errors.get(controlPlaneNamespaceOf({ metadata: tenant }));
  const protection = protectionOf({
    setting: tenant && policy.state === 'ready' ? (policy.data?.spec.protection ?? defaults.protection) : undefined,
    vmNamespaces: [vm.metadata.namespace ?? ''],
    gated,
    isLoading: [isLoading, isIdentifying, policy.state === 'loading'].some(Boolean),
  });
  return (
    <Facts
      facts={[
        [t('Tenant'), <TenantLink to={tenant} />],
        [t('Guest node'), guestNode ?? '-'],
        [
          t('NodePool'),
          <ObjectLink
            resource={NodePools}
            to={tenant && nodePool ? { namespace: tenant.namespace, name: nodePool } : undefined}
          />,
        ],
        [t('Host'), <HostLink name={host} />],
        [t('Protection'), <ProtectionLabel protection={protection} unreachable={unreachable} />],
      ]}
    />
  );
}

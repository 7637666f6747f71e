import { CAPK_MACHINE_LABEL } from '../../api/ours/labels';

export const namespace = 'clusters-tenant-a';
export const tenant = { namespace: 'clusters', name: 'tenant-a' };
export const at = (seconds) => new Date(Date.UTC(2026, 0, 1, 0, 0, seconds)).toISOString();

export const host = { kind: 'Node', metadata: { name: 'host-1' }, spec: { unschedulable: true } };

/** What shows that the controller is alive, or when it last was. */
export const controller = (renewedAt = Date.now()) => [
  { kind: 'ConsolePlugin', metadata: { name: 'guest-drain' }, spec: { backend: { service: { namespace: 'ops' } } } },
  {
    kind: 'Lease',
    metadata: { namespace: 'ops', name: 'guest-drain' },
    spec: { holderIdentity: 'leader', renewTime: new Date(renewedAt).toISOString() },
  },
];

export const vm = {
  kind: 'VirtualMachine',
  metadata: { namespace, name: 'worker-a1', labels: { [CAPK_MACHINE_LABEL]: 'worker-a1' } },
  spec: { runStrategy: 'Always' },
};

export const restart = { action: 'Restart', reason: 'TenantNetworkUnsafe', detail: 'Calico', drainFirst: true };

export const budgetBlocker = {
  reason: 'DisruptionBudgetUnsatisfiable',
  object: { kind: 'PodDisruptionBudget', namespace: 'shop', name: 'web', inTenant: true },
  detail: 'web-1',
  since: at(0),
  selfResolving: false,
};

export const guestMaintenance = (status, spec = {}, name = 'kernel') => ({
  kind: 'GuestMaintenance',
  metadata: { namespace, name, creationTimestamp: at(0) },
  spec: { virtualMachineName: 'worker-a1', action: 'Auto', ...spec },
  status: { trigger: 'Request', tenant, treatment: restart, fromHost: 'host-1', ...status },
});

export const hostMaintenance = (status, spec = {}) => ({
  kind: 'HostMaintenance',
  metadata: { name: 'firmware', creationTimestamp: at(0) },
  spec: { nodeName: 'host-1', ...spec },
  status,
});

export const endedHost = hostMaintenance(
  {
    phase: 'Ended',
    safeAt: at(50),
    endedBy: 'bob',
    endedAt: at(80),
    finishedAt: at(90),
    guests: [
      {
        namespace,
        virtualMachine: 'worker-a1',
        phase: 'Succeeded',
        forced: { source: 'Person', by: 'alice', podCount: 2 },
      },
    ],
  },
  { ended: true },
);

import { setTimeout } from 'node:timers/promises';
import { Nodes } from '../../../../src/api/upstream/kubernetes';
import { VirtualMachineInstances } from '../../../../src/api/upstream/kubevirt';
import { GuestMaintenances } from '../../../../src/api/ours/maintenance';
import { hasCondition } from '../../../../src/api/object';
import type { Lab } from '../../support';
import { killLeader, removePodsOn } from '../helpers';
import { insist, persist, type Turn } from './triggers';

export interface Blow extends Turn {
  tenant: string;
  host: string;
  /** The VMs that went down through no fault of ours. */
  crashed: Set<string>;
}

const outage =
  (api: string) =>
  async ({ lab, tenant, pauseMs }: Blow) => {
    await insist(`${tenant} to fail`, () => lab.faultTenant(tenant, { api }));
    await setTimeout(pauseMs);
    await insist(`${tenant} to recover`, () => lab.faultTenant(tenant, { api: null }));
  };

async function vmsOn(lab: Lab, host: string) {
  const instances = await lab.management.list(VirtualMachineInstances);
  return instances.filter(({ status }) => status?.nodeName === host).map(({ metadata }) => metadata.name);
}

async function crashHost({ lab, host, crashed }: Blow) {
  await insist(`${host} to crash`, () => lab.setPower(host, 'off'));
  await persist(
    `${host} to be missed`,
    async () => !hasCondition(await lab.management.get(Nodes, { name: host }), 'Ready'),
  );
  // Nothing reports from a dead host, so its VMs still seem to be there.
  for (const vm of await persist('the VMs', () => vmsOn(lab, host))) crashed.add(vm);
  await removePodsOn(lab.management, host);
  await insist(`${host} to return`, () => lab.setPower(host, 'on'));
}

/** Each ends by itself. */
export const FAULTS = {
  killLeader: ({ lab }) => killLeader(lab),
  cutTenant: outage('cut'),
  hangTenant: outage('hang'),
  throttleTenant: outage('throttle'),
  rotateCredentials: ({ lab, tenant, name }) =>
    insist('new credentials', () => lab.faultTenant(tenant, { credentials: name })),
  restartApiServer: ({ lab }) => lab.restartApiServer(),
  restartTenantApiServer: ({ lab, tenant }) => lab.restartApiServer(tenant),

  async killBothReplicas({ lab }) {
    const { pids } = lab.file.controller;
    for (const pid of pids) process.kill(pid, 'SIGKILL');
    await persist('new replicas', async () => !pids.includes((await lab.leader()).pid));
  },

  async freezeLeader({ lab }) {
    const { pid } = await lab.leader();
    process.kill(pid, 'SIGSTOP');
    await persist('another leader', async () => (await lab.leader()).pid !== pid);
    if (lab.file.controller.pids.includes(pid)) process.kill(pid, 'SIGCONT');
  },

  crashHost,
  crashLeadersHost: async (blow) => crashHost({ ...blow, host: (await blow.lab.leader()).host }),
} satisfies Record<string, (blow: Blow) => Promise<unknown>>;

/** The controller hears of one cluster late, and of the others on time. */
const lag = (clusterOf: (blow: Blow) => string) => async (blow: Blow) => {
  const catchUp = await blow.lab.lagWatches('2s', { cluster: clusterOf(blow) });
  await setTimeout(blow.pauseMs);
  await catchUp();
};

export const LAGS = { lagTenant: lag(({ tenant }) => tenant), lagManagement: lag(() => 'management') };

/** Replaces the installed release by today's, while that has a drain under way. */
export async function upgrade(lab: Lab) {
  await persist('a drain to upgrade under', async () =>
    (await lab.management.list(GuestMaintenances)).some(({ status }) => status?.phase === 'Draining'),
  );
  await lab.install({});
}

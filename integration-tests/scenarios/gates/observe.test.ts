import { expect, it } from 'vitest';
import { conditionOf } from '../../../src/api/object';
import { OBSERVED_LABEL } from '../../../src/api/ours/labels';
import { GuestMaintenances, MaintenancePolicies } from '../../../src/api/ours/maintenance';
import { VirtualMachineInstances } from '../../../src/api/upstream/kubevirt';
import { scrape } from '../production/helpers';
import { useLab } from '../support';

const lab = useLab({ plain: true });

it('Observe holds nothing, even with no controller, and records what the witness saw', async () => {
  const { management } = lab;
  const [a1, a2, a3, b1] = (['a1', 'a2', 'a3', 'b1'] as const).map((id) => lab.worker(id));
  await a1.blockDrain();
  const policy = await lab.setPolicy('tenant-a', { protection: 'Observe' });
  expect(conditionOf(policy, 'Protected')).toMatchObject({ status: 'False', reason: 'Observe' });
  await expect.poll(() => management.kubectl('get', 'ns', '-l', 'guestdrain.io/protected')).not.toContain('tenant-a');

  await a1.call('restart');

  const { status } = await a1.reaches('Observed');
  await expect.poll(() => lab.moves()).toEqual(['worker-a1 stopped']);
  const hit = lab.disrupted().sort();
  expect(hit).toContainEqual(expect.stringContaining('stubborn'));
  expect(status).toMatchObject({
    fromHost: 'host-1',
    treatment: { action: 'Restart', drainFirst: true },
    observed: { event: 'Restarted', podCount: hit.length, pods: hit },
  });

  // An explicit request still drains, and leaves only its own record.
  await (await a2.maintain({ action: 'Restart' })).reaches('Succeeded');
  expect(lab.disrupted().sort()).toEqual(hit);
  const observed = await management.list(GuestMaintenances, { labelSelector: `${OBSERVED_LABEL}=true` });
  expect(observed.map(({ spec }) => spec.virtualMachineName)).toEqual(['worker-a1']);
  expect((await management.guestDrain(['report']).done).stdout).toContain(`1 restart hit ${hit.length} pods`);

  await management.kubectl('scale', '-n', 'guest-drain', 'deployment/guest-drain-controller', '--replicas=0');
  await expect.poll(() => lab.file.controller.pids).toEqual([]);
  await expect(management.delete(VirtualMachineInstances, b1.ref)).rejects.toThrow('failed calling webhook');
  await management.delete(VirtualMachineInstances, a3.ref);
  await expect.poll(() => lab.moves()).toContain('worker-a3 stopped');
});

it('a policy, the metric and check say when a tenant could not be drained, and no probe keeps a connection', async () => {
  const { management } = lab;
  const ref = { namespace: 'clusters', name: 'tenant-a' };
  const reachable = async () => conditionOf(await management.get(MaintenancePolicies, ref), 'Reachable');
  const series = 'guestdrain_tenant_reachable{tenant="tenant-a",tenant_namespace="clusters"}';
  const metricsOfEachReplica = () => Promise.all(lab.file.controller.replicas.map(scrape));

  await lab.faultTenant('tenant-a', { api: 'cut' });
  await lab.setPolicy('tenant-a', {});

  await expect.poll(reachable).toMatchObject({ status: 'False', reason: 'TenantUnreachable' });
  expect(await management.kubectl('get', 'mpol', '-A')).toMatch(/tenant-a +True +False .*No guest can be drained/);
  await expect.poll(metricsOfEachReplica).toEqual([0, 1].map(() => expect.stringContaining(`${series} 0`)));
  const { code, stdout } = await management.guestDrain(['check', 'tenant-a']).done;
  expect(stdout).toMatch(/Trouble +reachable +Tenant clusters\/tenant-a cannot be reached.*\n +Remedy: /);
  expect(code).toBe(1);

  await lab.faultTenant('tenant-a', { api: null });
  await expect.poll(reachable).toMatchObject({ status: 'True' });
  await expect.poll(metricsOfEachReplica).toEqual([0, 1].map(() => expect.stringContaining(`${series} 1`)));
  await expect.poll(() => lab.connections()).toMatchObject({ 'tenant-a': 0, 'tenant-b': 0 });
});

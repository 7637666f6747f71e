import { describe, expect, it } from 'vitest';
import { KUBECONFIG_SECRET } from '../../../src/api/upstream/hypershift';
import { Nodes, Secrets } from '../../../src/api/upstream/kubernetes';
import { VirtualMachines } from '../../../src/api/upstream/kubevirt';
import { useLab } from '../support';
import { expectCleanRun, halfDrain } from '../support/maintenance';
import { removePodsOn } from './helpers';

const lab = useLab({ plain: true });

describe('a tenant in trouble', () => {
  it('that hangs holds up only its own guest, which goes on with rotated credentials', async () => {
    const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
    // Nothing but a call to KubeVirt brings this one back.
    await lab.management.patch(VirtualMachines, a1.ref, { spec: { runStrategy: 'Manual' } });
    const lift = await halfDrain(a1);

    await lab.faultTenant('tenant-a', { api: 'hang' });
    const host = await lab.maintain('host-1');

    await b1.reaches('Succeeded');
    await a1.isBlockedBy('TenantUnreachable');
    await lift();
    expect(lab.moves()).toEqual(['worker-b1 migrated']);
    for (const { metrics } of lab.file.controller.replicas) {
      expect((await fetch(new URL('/readyz', metrics))).status).toBe(200);
    }

    await lab.faultTenant('tenant-a', { api: null, credentials: 'second' });
    await a1.reaches('Succeeded');
    await host.reaches('Succeeded');
    await host.end();
    expect((await a1.vm()).spec.runStrategy).toBe('Manual');
    await lab.management.patch(VirtualMachines, a1.ref, { spec: { runStrategy: 'Always' } });
    await expectCleanRun(lab, ['worker-a1 stopped', 'worker-b1 migrated']);
  });

  it('that throttles everything holds up only its own guest, which finishes over a slow line', async () => {
    const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
    // New credentials show that the lab has taken the fault in.
    const credentials = () => lab.management.get(Secrets, { namespace: a1.ref.namespace, name: KUBECONFIG_SECRET });
    const { data } = await credentials();
    await lab.faultTenant('tenant-a', { api: 'throttle', credentials: 'throttled' });
    await expect.poll(async () => (await credentials()).data).not.toEqual(data);
    await expect.poll(() => lab.connections()).toMatchObject({ 'tenant-a': 0 });
    const host = await lab.maintain('host-1');

    await b1.reaches('Succeeded');
    expect((await a1.isBlockedBy('TenantUnreachable')).message).toContain('Too many requests');
    expect(await a1.isCordoned()).toBe(false);

    await lab.faultTenant('tenant-a', { api: null, 'answer-after': '300ms' });
    await a1.reaches('Succeeded');
    await host.end();
    await expectCleanRun(lab, ['worker-a1 stopped', 'worker-b1 migrated']);
  });
});

describe('midway through a drain', () => {
  it('the guest Node or the VM can be deleted', async () => {
    const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
    const lifts = await Promise.all([a1, b1].map(halfDrain));

    await a1.guest.delete(Nodes, { name: a1.name });
    await lab.management.delete(VirtualMachines, b1.ref);

    // Its pods run on without their Node, so the guest is not empty.
    await a1.isBlockedBy('GuestNotReady');
    expect(lab.moves()).toEqual([]);

    await Promise.all(lifts.map((lift) => lift()));
    await removePodsOn(a1.guest, a1.name);
    await a1.reaches('Succeeded');
    expect((await b1.reaches('Succeeded')).status?.outcome?.reason).toBe('VirtualMachineDeleted');
    await expectCleanRun(lab, ['worker-a1 stopped', 'worker-b1 stopped']);
  });
});

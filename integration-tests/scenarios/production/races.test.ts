// Orders of events that are rare in the soak, made certain.

import { expect, it } from 'vitest';
import { VirtualMachineInstances } from '../../../src/api/upstream/kubevirt';
import { VIRT_HANDLER } from '../../lab/kubevirt/types';
import { budget, deployment, useLab } from '../support';
import { expectCleanRun } from '../support/maintenance';

const lab = useLab();

it('leaves a VM running that its owner starts the moment that it has stopped', async () => {
  const a1 = lab.worker('a1');
  await lab.lagWatches('2s', { cluster: 'management', kind: VirtualMachineInstances });
  await a1.call('stop');
  await expect.poll(() => a1.vmi()).toBeUndefined();
  await a1.call('start');

  await a1.reaches('Succeeded');
  expect((await a1.vm()).spec.runStrategy).toBe('Always');
  await expectCleanRun(lab, ['worker-a1 stopped']);
});

it("ends a restart though KubeVirt never heard that it had recorded the instance's end", async () => {
  const a1 = lab.worker('a1');
  await a1.fault({ 'shutdown-after': '1h' });
  await a1.call('restart');
  await expect.poll(() => lab.moves()).toEqual(['worker-a1 stopped']);
  await lab.management.as(VIRT_HANDLER).patch(VirtualMachineInstances, a1.ref, { status: { phase: 'Succeeded' } });

  await a1.reaches('Succeeded');
  await expectCleanRun(lab, ['worker-a1 stopped']);
});

it('does not spend a budget on the strength of a pod whose VM is down', async () => {
  const [b1, b2] = [lab.worker('b1'), lab.worker('b2')];
  await lab.setPolicy('tenant-b', { maxUnavailable: 2 });
  await b1.guest.run(deployment({ name: 'trio', replicas: 3 }), budget({ name: 'trio' }, { minAvailable: 2 }));
  const pods = async () => (await b1.guest.podsOf('trio')).map(({ metadata }) => metadata.name);
  const before = await pods();

  await b1.fault({ 'shutdown-after': '1h' });
  await b1.maintain({ action: 'Restart', force: { reason: 'Hung' } });
  await b1.reaches('Moving');
  await b2.maintain({ action: 'DrainOnly' });
  await expect
    .poll(async () => (await b2.maintenances())[0].status?.blockers?.map(({ object }) => object?.name))
    .toContain('trio');
  expect(await pods()).toEqual(before);

  await b1.fault({ 'shutdown-after': null });
  await b2.reaches('Held');
});

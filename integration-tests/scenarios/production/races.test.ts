// Orders of events that are rare in the soak, made certain.

import { expect, it } from 'vitest';
import { VirtualMachineInstances } from '../../../src/api/upstream/kubevirt';
import { VIRT_HANDLER } from '../../lab/kubevirt/types';
import { useLab } from '../support';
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

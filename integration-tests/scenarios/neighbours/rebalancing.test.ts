import { describe, expect, it } from 'vitest';
import { VirtualMachineInstances } from '../../../src/api/upstream/kubevirt';
import { useLab, type Worker } from '../support';

const lab = useLab({ plain: true });

const entriesFor = ({ name }: Worker) => lab.ledger().filter(({ vm }) => vm === name);

/** One actor moved it, once, and its pods never noticed. */
async function expectSafeMigration(worker: Worker, act: () => Promise<unknown>) {
  const instance = (await worker.vmi())?.metadata.uid;
  const pods = await worker.guest.podsOn(worker.name);

  await act();

  await expect.poll(async () => (await worker.migrations()).map(({ status }) => status?.phase)).toEqual(['Succeeded']);
  expect(entriesFor(worker)).toMatchObject([{ event: 'migrated' }]);
  expect((await worker.vmi())?.metadata.uid).toBe(instance);
  expect(await worker.guest.podsOn(worker.name)).toEqual(pods);
}

async function expectDrainedRestart(worker: Worker, trigger: string, act: () => Promise<unknown>) {
  await act();

  const record = await worker.reaches('Succeeded');
  expect(record.status).toMatchObject({ trigger, treatment: { action: 'Restart', reason: 'TenantNetworkUnsafe' } });
  expect(entriesFor(worker)).toMatchObject([{ event: 'stopped', disrupted: [] }]);
}

describe('the descheduler', () => {
  // It evicts once, and takes only these words to mean that the VM is on its way.
  const deschedule = (worker: Worker) =>
    expect(worker.evict({ 'requested-by': 'sigs.k8s.io/descheduler' })).rejects.toMatchObject({
      code: 429,
      message: expect.stringContaining('Eviction triggered evacuation'),
    });

  it('gets a plain migration where that is safe, and a drained restart where it is not', async () => {
    const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
    await Promise.all([
      expectSafeMigration(b1, () => deschedule(b1)),
      expectDrainedRestart(a1, 'Eviction', () => deschedule(a1)),
    ]);
    await expect.poll(() => lab.leftovers()).toEqual([]);
  });
});

describe("KubeVirt's workload updater", () => {
  const outdate = ({ ref }: Worker) => lab.management.fault(VirtualMachineInstances, ref, { outdated: 'true' });

  it('migrates freely where that is safe, and gets a drained restart where it is not', async () => {
    const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
    await Promise.all([
      expectSafeMigration(b1, () => outdate(b1)),
      expectDrainedRestart(a1, 'Migration', () => outdate(a1)),
    ]);
    expect(await b1.maintenances()).toEqual([]);
    await expect.poll(() => lab.leftovers()).toEqual([]);
  });

  it('takes one guest of a tenant at a time when every VM is outdated at once', async () => {
    await lab.setPolicy('tenant-b', { drainBeforeMigration: 'Always' });
    const workers = (['b1', 'b2', 'b3'] as const).map((id) => lab.worker(id));

    await Promise.all(workers.map(outdate));

    const records = await Promise.all(workers.map((worker) => worker.reaches('Succeeded')));
    const spans = records.map(({ status }) => [status!.phaseTimes!.Draining!, status!.phaseTimes!.Succeeded!]).sort();
    expect(spans.flat()).toEqual(spans.flat().sort());
    expect(lab.moves()).toEqual(workers.map(({ name }) => `${name} migrated`));
    expect(lab.disrupted()).toEqual([]);
  });
});

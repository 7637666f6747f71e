import { describe, expect, it } from 'vitest';
import { Events } from '../../../src/api/upstream/kubernetes';
import { DEADLINE_ANNOTATION } from '../../lab/hypershift/capk';
import { KubevirtMachines } from '../../lab/kinds';
import { eventually, useLab, type Worker } from '../support';

const lab = useLab({ plain: true });

const markOn = async (worker: Worker) => (await worker.vmi())?.status?.evacuationNodeName;
const deadlineOf = async ({ ref }: Worker) =>
  (await lab.management.get(KubevirtMachines, ref)).metadata.annotations?.[DEADLINE_ANNOTATION];

async function refusalsOf({ ref: { namespace } }: Worker) {
  const fieldSelector = `involvedObject.kind=${KubevirtMachines.kind},reason=FailedDelete`;
  return (await lab.management.list(Events, { namespace, fieldSelector })).map(({ message }) => message);
}

/** An eviction that came before the gates did: KubeVirt has marked the VMI and CAPK has begun its own drain. */
async function markWhileUnprotected(worker: Worker) {
  await lab.setPolicy(worker.tenant, { protection: 'Disabled' });
  await lab.management.cordon('host-1');
  const preview = await lab.maintain('host-1', { dryRun: true });
  await preview.shows('the cordon', ({ warnings }) => warnings?.some(({ reason }) => reason === 'AlreadyCordoned'));
  await eventually('the mark', () => worker.evict().catch(() => markOn(worker)));
  await eventually("CAPK's cordon", () => worker.isCordoned());
  await lab.setPolicy(worker.tenant, { protection: 'Enabled' });
  await worker.isBlockedBy('DisruptionBudgetUnsatisfiable');
}

describe('CAPK', () => {
  it('never hears of a host drain, so its deadline cannot cut a slow guest short', async () => {
    const a1 = lab.worker('a1');
    await a1.blockDrain();
    await a1.fault({ 'capk-deadline': '0s' });

    const drain = lab.management.drain('host-1');
    await expect.poll(() => drain.output()).toMatch(/worker-a1.*stubborn-worker-a1/);
    await lab.worker('b1').reaches('Succeeded');

    expect(await markOn(a1)).toBeUndefined();
    expect(await deadlineOf(a1)).toBeUndefined();
    // CAPK would have restarted this one too.
    expect(lab.moves()).toEqual(['worker-b1 migrated']);

    drain.interrupt();
    await drain.done;
    await lab.management.cordon('host-1', false);
    expect((await a1.reaches('Cancelled')).status?.outcome?.reason).toBe('HostReturned');
    await expect.poll(() => lab.leftovers()).toEqual([]);
  });

  it('is held past its deadline for a VMI that it had already marked', async () => {
    const a1 = lab.worker('a1');
    const lift = await a1.blockDrain();
    await markWhileUnprotected(a1);

    const overdue = { [DEADLINE_ANNOTATION]: new Date(0).toISOString() };
    await lab.management.patch(KubevirtMachines, a1.ref, { metadata: { annotations: overdue } });
    await expect.poll(() => refusalsOf(a1)).toContainEqual(expect.stringContaining('draining this VM'));
    expect(lab.moves()).toEqual([]);
    await lift();

    expect((await a1.reaches('Succeeded')).status?.trigger).toBe('Evacuation');
    expect(lab.ledger()).toMatchObject([{ vm: a1.name, event: 'stopped', disrupted: [] }]);
    await expect.poll(() => lab.leftovers()).toEqual(['Node host-1: cordon']);
  });

  it('is called off with the drain that marked the VMI, so that it restarts nothing later', async () => {
    const a1 = lab.worker('a1');
    const lift = await a1.blockDrain();
    await a1.fault({ 'round-lasts': 'never' });
    await markWhileUnprotected(a1);

    await lab.management.cordon('host-1', false);

    await a1.reaches('Cancelled');
    expect(await markOn(a1)).toBeUndefined();
    // CAPK finishes the round that it had begun, and then deletes the VMI by name.
    await lift();
    await expect.poll(() => refusalsOf(a1)).toContainEqual(expect.stringContaining('no longer being evacuated'));
    expect(await a1.maintenances()).toHaveLength(1);
    await expect.poll(() => deadlineOf(a1)).toBeUndefined();
    await expect.poll(() => lab.leftovers()).toEqual([]);
    expect(lab.moves()).toEqual([]);
  });
});

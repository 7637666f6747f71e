import { describe, expect, it } from 'vitest';
import { Nodes } from '../../../src/api/upstream/kubernetes';
import { DESIRED_DRAIN, LAST_APPLIED_DRAIN } from '../../lab/neighbours/machine-config';
import { type TestCluster, useLab } from '../support';

const lab = useLab({ plain: true });

const ask = (cluster: TestCluster, name: string, request: string) =>
  cluster.patch(Nodes, { name }, { metadata: { annotations: { [DESIRED_DRAIN]: request } } });

const applied = (cluster: TestCluster, name: string) => async () =>
  (await cluster.get(Nodes, { name })).metadata.annotations?.[LAST_APPLIED_DRAIN];

describe("the machine-config operator's drain of a host", () => {
  it('is carried through on a single eviction, since its retries can be minutes apart', async () => {
    const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
    const lift = await a1.blockDrain();
    await lab.management.fault(Nodes, { name: 'host-1' }, { 'retry-after': 'never' });

    await ask(lab.management, 'host-1', 'drain-2');
    await a1.isBlockedBy('DisruptionBudgetUnsatisfiable');
    await b1.reaches('Succeeded');
    await lift();
    const record = await a1.reaches('Succeeded');

    expect(record.status).toMatchObject({ trigger: 'HostDrain', requester: expect.stringContaining('machine-config') });
    await lab.management.fault(Nodes, { name: 'host-1' }, { 'retry-after': null });
    await expect.poll(applied(lab.management, 'host-1')).toBe('drain-2');
    expect(lab.moves()).toEqual(['worker-a1 stopped', 'worker-b1 migrated']);
    expect(lab.disrupted()).toEqual([]);
    await expect.poll(() => lab.leftovers()).toEqual(['Node host-1: cordon']);
  });
});

describe("a tenant's in-place upgrade", () => {
  it('goes first on a guest that it has begun with', async () => {
    const a1 = lab.worker('a1');
    await ask(a1.guest, a1.name, 'drain-2');
    await expect.poll(applied(a1.guest, a1.name)).toBe('drain-2');

    await a1.maintain({ action: 'Restart' });
    await a1.isBlockedBy('UpgradeInProgress');
    expect(lab.moves()).toEqual([]);
    await ask(a1.guest, a1.name, 'uncordon-2');

    await a1.reaches('Succeeded');
    expect(lab.moves()).toEqual(['worker-a1 stopped']);
    expect(lab.disrupted()).toEqual([]);
    await expect.poll(() => lab.leftovers()).toEqual([]);
  });

  it('cannot reopen a guest that is held empty', async () => {
    const a1 = lab.worker('a1');
    const hold = await a1.maintain({ action: 'DrainOnly' });
    await a1.reaches('Held');

    for (const request of ['drain-2', 'uncordon-2']) {
      await ask(a1.guest, a1.name, request);
      await expect.poll(applied(a1.guest, a1.name)).toBe(request);
    }

    await expect.poll(() => a1.isCordoned()).toBe(true);
    await hold.end();
    await expect.poll(() => lab.leftovers()).toEqual([]);
  });
});

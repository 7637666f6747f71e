import { describe, expect, it } from 'vitest';
import { Nodes, Pods } from '../../../src/api/upstream/kubernetes';
import { useLab } from '../support';
import { halfDrain, isStuck } from '../support/maintenance';

const lab = useLab({ plain: true });

/** Crashes the leader's host while one of its guests drains, and returns its workers. */
async function crashLeadersHost() {
  const host = { name: (await lab.leader()).host };
  const number = host.name.at(-1);
  const [a, b] = [lab.worker(`a${number}`), lab.worker(`b${number}`)];
  await halfDrain(a);
  await expect.poll(async () => (await a.maintenances())[0]?.status?.pods?.remaining).toBe(1);

  await lab.powerOff(host.name);
  return { host: host.name, a, b };
}

describe('recovery from a dead host', () => {
  it('is not held up when its pods are removed by force, even under a maintenance that has lost its leader', async () => {
    const { host, a, b } = await crashLeadersHost();

    for (const worker of [a, b]) {
      const { namespace, name } = (await worker.launcher()).metadata;
      // A replica may hear of the host's death a moment after we do.
      await expect
        .poll(() => lab.management.delete(Pods, { namespace, name }, { gracePeriodSeconds: 0 }))
        .toBeUndefined();
    }

    const { status } = await a.reaches('Succeeded');
    const lost = lab.ledger().find(({ vm }) => vm === a.name)!.disrupted;
    expect(lost).toContainEqual(expect.stringContaining('stubborn'));
    expect(status?.forced).toMatchObject({ source: 'Outside', pods: lost.sort() });
    await expect.poll(() => b.host()).toMatch(new RegExp(`^(?!${host})host-`));
    await expect.poll(() => b.isInService()).toBe(true);
    expect(lab.moves()).toEqual([`${a.name} stopped`, `${b.name} stopped`]);
    await expect.poll(() => lab.leftovers()).toEqual([]);
  });
});

it("does not take the deletion of a host's Node for its return, and records what the VM took with it", async () => {
  const { host } = await lab.leader();
  const number = host === 'host-1' ? 2 : 1;
  const worker = lab.worker(`a${number}`);
  await worker.blockDrain('stubborn');
  await lab.management.cordon(`host-${number}`);
  await expect.poll(() => worker.evict().catch(() => worker.maintenances())).toHaveLength(1);
  await isStuck(worker);
  await expect.poll(async () => (await worker.maintenances())[0]?.status?.trigger).toBe('HostDrain');

  await lab.management.delete(Nodes, { name: `host-${number}` });
  // What Kubernetes does with a missing Node's pods within a minute.
  const { namespace, name } = (await worker.launcher()).metadata;
  await expect.poll(() => lab.management.delete(Pods, { namespace, name }, { gracePeriodSeconds: 0 })).toBeUndefined();

  const { status } = await worker.reaches('Succeeded');
  expect(status?.forced).toMatchObject({
    source: 'Outside',
    pods: expect.arrayContaining([expect.stringContaining('stubborn')]),
  });
});

import { describe, expect, it } from 'vitest';
import { PodDisruptionBudgets } from '../../../src/api/upstream/kubernetes';
import { budget, deployment, useLab } from '../support';

const lab = useLab({ plain: true });

const namespace = 'clusters-tenant-a';
const hostsOf = async (app: string) => (await lab.management.podsOf(app)).map(({ spec }) => spec.nodeName);

describe("a tenant's control-plane pods on the drained host", () => {
  it('are never gated, and one that cannot leave is reported', async () => {
    const a1 = lab.worker('a1');
    const lift = await a1.blockDrain();
    // HyperShift gives each component of a SingleReplica control plane such a budget.
    const etcd = { namespace, name: 'etcd', node: 'host-1' };
    const oauth = { namespace, name: 'oauth', node: 'host-1' };
    await lab.management.run(deployment(etcd), budget(etcd, { minAvailable: 1 }), deployment(oauth));

    const drain = lab.management.drain('host-1');
    await a1.isBlockedBy('DisruptionBudgetUnsatisfiable');
    await expect.poll(() => hostsOf('oauth')).toEqual([expect.stringMatching(/host-[23]/)]);
    const [record] = await a1.maintenances();
    expect(record?.status?.warnings).toContainEqual(
      expect.objectContaining({ reason: 'ControlPlaneCannotLeave', object: expect.objectContaining({ name: 'etcd' }) }),
    );
    drain.interrupt();

    const request = await lab.maintain('host-1');
    await lift();
    await a1.reaches('Succeeded');
    await expect
      .poll(async () => (await request.status()).blockers)
      .toMatchObject([
        { reason: 'DisruptionBudgetUnsatisfiable', object: { namespace, name: 'etcd' }, selfResolving: false },
      ]);
    expect(await hostsOf('etcd')).toEqual(['host-1']);

    await lab.management.delete(PodDisruptionBudgets, { namespace, name: 'etcd' });
    await request.reaches('Succeeded');
    expect(lab.disrupted()).toEqual([]);
  });
});

import { describe, expect, it } from 'vitest';
import { HostedClusters, Machines, NodePools } from '../../../src/api/upstream/hypershift';
import { Namespaces } from '../../../src/api/upstream/kubernetes';
import { VirtualMachines } from '../../../src/api/upstream/kubevirt';
import { useLab, type Worker } from '../support';
import { halfDrain } from '../support/maintenance';

const lab = useLab({ plain: true });

const vmsBeside = async ({ ref: { namespace } }: Worker) =>
  (await lab.management.list(VirtualMachines, { namespace })).map(({ metadata }) => metadata.name);

describe('a maintenance yields', () => {
  it('to the deletion of its Machine, and leaves the guest closed for Cluster API', async () => {
    await lab.removePlatform(['tenant-a']);
    const a1 = lab.worker('a1');
    const lift = await halfDrain(a1);

    await lab.management.delete(Machines, { ...(await a1.machine())!.metadata, resourceVersion: undefined });

    expect((await a1.reaches('Cancelled')).status?.outcome?.reason).toBe('MachineDeleted');
    await expect.poll(() => lab.leftovers()).toEqual(['Node worker-a1: cordon']);
    await lift();
    await expect.poll(() => vmsBeside(a1)).toEqual(['worker-a2', 'worker-a3', 'worker-a4']);
    expect(lab.ledger()).toMatchObject([{ vm: a1.name, event: 'stopped', disrupted: [] }]);
    expect(await a1.maintenances()).toHaveLength(1);
  });

  it('to the deletion of its NodePool, whose own drain timeout then has the last word', async () => {
    const a1 = lab.worker('a1');
    await halfDrain(a1);

    await lab.patchPool('workers-a', { spec: { nodeDrainTimeout: '1s' } });
    await lab.management.delete(NodePools, { namespace: 'clusters', name: 'workers-a' });

    await expect.poll(() => vmsBeside(a1)).toEqual([]);
    expect((await a1.reaches('Cancelled')).status?.outcome?.reason).toBe('MachineDeleted');
    expect(await lab.worker('a2').maintenances()).toEqual([]);
  });

  it('to the deletion of its tenant, even one that no longer answers', async () => {
    const a1 = lab.worker('a1');
    const tenant = { namespace: 'clusters', name: a1.tenant };
    await halfDrain(a1);
    await lab.faultTenant(a1.tenant, { api: 'cut' });

    await lab.management.delete(HostedClusters, tenant);

    await expect.poll(() => lab.management.find(HostedClusters, tenant)).toBeUndefined();
    expect(await lab.management.find(Namespaces, { name: a1.ref.namespace })).toBeUndefined();
    expect(lab.moves()).toEqual(['worker-a1 stopped', 'worker-a2 stopped', 'worker-a3 stopped']);
  });
});

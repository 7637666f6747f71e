import { describe, expect, it } from 'vitest';
import { Leases, Nodes } from '../../../src/api/upstream/kubernetes';
import { cordonManagerOf } from '../../../src/core/objects/nodes';
import { faultAnnotations, type Faults } from '../../lab/fixture/workloads';
import { NodeMaintenances } from '../../lab/kinds';
import { LEASE_NAMESPACE } from '../../lab/neighbours/medik8s';
import { eventually, useLab } from '../support';

const lab = useLab({ plain: true });

const name = 'firmware';
const start = (faults: Faults = {}) =>
  lab.management.create(NodeMaintenances, {
    metadata: { name, annotations: faultAnnotations(faults) },
    spec: { nodeName: 'host-1' },
  });
const status = async () => (await lab.management.get(NodeMaintenances, { name })).status;
const end = () => lab.management.delete(NodeMaintenances, { name });

describe('a medik8s NodeMaintenance', () => {
  it('drains the guests first, and has the host to itself until it ends', async () => {
    await start();
    await expect.poll(status).toMatchObject({ phase: 'Succeeded' });
    const record = await lab.worker('a1').reaches('Succeeded');
    await lab.worker('b1').reaches('Succeeded');

    expect(record.status).toMatchObject({
      trigger: 'HostDrain',
      requester: expect.stringContaining('node-maintenance'),
    });
    expect(lab.moves()).toEqual(['worker-a1 stopped', 'worker-b1 migrated']);
    expect(lab.disrupted()).toEqual([]);

    const ours = await lab.maintain('host-1');
    expect(await ours.isBlockedBy('NodeLeaseHeld')).toMatchObject({ detail: 'node-maintenance' });
    // It uncordons as it leaves, whoever is waiting.
    await end();
    await ours.reaches('Succeeded');
    expect(await lab.management.isCordoned('host-1')).toBe(true);
    await ours.end();
    await expect.poll(() => lab.leftovers()).toEqual([]);
  });

  it('keeps the host after its Lease has lapsed', async () => {
    await lab.removePlatform(['tenant-a', 'tenant-b']);
    await start({ 'lease-lasts': '2s' });
    await expect.poll(status).toMatchObject({ phase: 'Succeeded' });

    const ours = await lab.maintain('host-1');

    expect(await ours.isBlockedBy('NodeMaintenanceExists')).toMatchObject({ object: { name } });
    await ours.end();
    expect(await lab.management.isCordoned('host-1')).toBe(true);
  });

  it('is handed a host that has never been open in between', async () => {
    const ours = await lab.maintain('host-1');
    await ours.reaches('Succeeded');
    await start();
    await ours.shows('the conflict', ({ warnings }) =>
      warnings?.some(({ reason }) => reason === 'NodeMaintenanceConflict'),
    );

    await ours.end();

    await expect.poll(status).toMatchObject({ phase: 'Succeeded' });
    expect(cordonManagerOf(await lab.management.get(Nodes, { name: 'host-1' }))).toBe('guest-drain');
  });

  it('waits for our Lease, and its uncordon does not reopen a host that we hold', async () => {
    await lab.worker('a1').blockDrain();
    const ours = await lab.maintain('host-1');
    await ours.isBlockedBy('DisruptionBudgetUnsatisfiable');

    await start();
    await expect.poll(status).toMatchObject({ lastError: expect.stringContaining('held by guest-drain') });
    await end();
    await expect.poll(() => lab.management.list(NodeMaintenances)).toEqual([]);

    await expect.poll(() => lab.management.isCordoned('host-1')).toBe(true);
    expect(await lab.worker('a1').isCordoned()).toBe(true);
    expect((await lab.worker('a1').maintenances()).map(({ status }) => status?.phase)).toEqual(['Draining']);
  });
});

it('a maintenance that is ended before it has seen its own Lease leaves none behind', async () => {
  await lab.lagWatches('3s', { cluster: 'management', kind: Leases });
  const ours = await lab.maintain('host-1');
  await eventually('the Lease', () => lab.management.find(Leases, { namespace: LEASE_NAMESPACE, name: 'node-host-1' }));

  await ours.change({ ended: true });

  await ours.reaches('Ended');
  expect(await lab.leftovers()).toEqual([]);
});

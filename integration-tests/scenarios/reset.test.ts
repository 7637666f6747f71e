import { expect, it } from 'vitest';
import { HostedClusters, NodePools } from '../../src/api/upstream/hypershift';
import { Pods } from '../../src/api/upstream/kubernetes';
import { useLab } from './support';

const lab = useLab({ plain: true });

it('a reset in the moment that a migration hands over leaves no second launcher to stall later drains', async () => {
  const b1 = lab.worker('b1');
  await b1.call('migrate');
  await expect.poll(() => lab.moves(), { interval: 10 }).toEqual(['worker-b1 migrated']);

  await lab.reset({ plain: true, unprotected: false });

  const selection = { namespace: b1.ref.namespace, labelSelector: `vm.kubevirt.io/name=${b1.name}` };
  await expect.poll(() => lab.management.list(Pods, selection)).toHaveLength(1);
});

it('a reset brings back a deleted tenant of servers, with its nodes', async () => {
  const tenant = { namespace: 'clusters', name: 'tenant-c' };
  await lab.management.delete(HostedClusters, tenant);
  await expect.poll(() => lab.management.find(HostedClusters, tenant)).toBeUndefined();

  await lab.reset({ plain: true, unprotected: false });

  expect((await lab.management.get(NodePools, { ...tenant, name: 'metal' })).status.replicas).toBe(2);
});

import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { hasCondition } from '../../../src/api/object';
import { SPARE_LABEL } from '../../../src/api/ours/labels';
import { MaintenancePolicies } from '../../../src/api/ours/maintenance';
import { NODE_POOL_KEY, NodePools } from '../../../src/api/upstream/hypershift';
import { Jobs } from '../../../src/api/upstream/kubernetes';
import { fullTenant, MOST_OF_A_WORKER } from '../../lab/fixture/full-tenant';
import { endTurn, turnOf } from '../rollouts/support';
import { deployment, eventually, outlastLag, useLab } from '../support';
import { allMaintenances, expectCleanRun } from '../support/maintenance';
import { complete, subjectsOf } from './support';

const lab = useLab({ plain: true });

const spares = () => lab.management.list(NodePools, { labelSelector: SPARE_LABEL });

it('patches every host under a full tenant with lone replicas and a Job, with no outage and one spare', async () => {
  const { guest } = lab.worker('a1');
  await guest.run(...fullTenant());
  await lab.patchPool('workers-a', { spec: { replicas: null, autoScaling: { min: 3, max: 3 } } });
  await lab.setPolicy('tenant-a', parse(readFileSync('docs/examples/maintenance-policy.yaml', 'utf8')).spec);
  const pool = await lab.management.get(NodePools, { namespace: 'clusters', name: 'workers-a' });

  const preview = await (await lab.worker('a1').maintain({ dryRun: true })).meets('Blocked');
  expect(preview.blockers).toMatchObject([{ reason: 'PodMustComplete' }]);
  expect(preview.warnings).toMatchObject([{ reason: 'SpareNeeded' }, { reason: 'Surged' }]);
  expect(await spares()).toEqual([]);

  const rollout = await lab.rollOut();
  await eventually('the cordon', () => lab.worker('a1').isCordoned());
  await complete(guest, 'report');
  const seen = new Set<string>();
  for (const host of ['host-1', 'host-2', 'host-3']) {
    const turn = await turnOf(rollout, host, 'HandedOver');
    for (const { metadata } of await spares()) seen.add(metadata.uid);
    await endTurn(lab, turn);
  }
  await rollout.reaches('Succeeded');

  await expect.poll(() => lab.leftovers()).toEqual([]);
  expect([lab.outages(), lab.disrupted(), seen.size]).toEqual([[], [], 1]);
  expect(hasCondition(await guest.get(Jobs, { namespace: 'default', name: 'report' }), 'Complete')).toBe(true);
  expect((await lab.management.get(NodePools, pool.metadata)).metadata.generation).toBe(pool.metadata.generation);
  const removals = async () => (await allMaintenances(lab)).filter(({ status }) => status?.trigger === 'SpareRemoval');
  await expect.poll(removals).toMatchObject([{ status: { phase: 'Succeeded', outcome: { reason: 'SpareRemoved' } } }]);
}, 400_000);

it('waits for room before the cordon, says when no spare can help, and removes one that never joins', async () => {
  const a1 = lab.worker('a1');
  const { guest } = a1;
  const spec = { nodeSelector: { [NODE_POOL_KEY]: 'workers-a' } };
  await guest.run(
    ...fullTenant().slice(1, 3),
    deployment({ name: 'bound', node: a1.name, requests: MOST_OF_A_WORKER, spec }),
  );
  await lab.setPolicy('tenant-a', { drain: { whenPodsDoNotFit: 'Wait' } });

  const request = await a1.maintain();
  expect(await request.isBlockedBy('PodsDoNotFit')).toMatchObject({
    selfResolving: false,
    message: expect.stringContaining('default/bound-'),
  });

  await lab.management.kubectl(
    'create',
    'clusterrolebinding',
    'olivia',
    '--clusterrole=guest-drain-policy',
    '--user=olivia',
  );
  const askForSpares = () =>
    lab.management
      .as('olivia')
      .patch(
        MaintenancePolicies,
        { namespace: 'clusters', name: 'tenant-a' },
        { spec: { drain: { whenPodsDoNotFit: 'AddGuest' } } },
      )
      .then(() => 'allowed', String);
  await expect.poll(askForSpares).toContain('without the right to create nodepools');
  await lab.setPolicy('tenant-a', { drain: { whenPodsDoNotFit: 'AddGuest' } });
  expect(await request.isBlockedBy('SpareUnavailable')).toMatchObject({ detail: 'BoundToPool' });
  expect([await a1.isCordoned(), await spares()]).toEqual([false, []]);

  await request.end();

  await lab.patchPool('workers-a', { spec: { platform: { kubevirt: { compute: { memory: '4000Gi' } } } } });
  await outlastLag();
  const next = await lab.worker('a2').maintain();
  const { blockers, warnings } = await next.shows(
    'a stuck spare',
    ({ blockers }) => blockers?.[0]?.selfResolving === false,
  );
  expect(blockers).toMatchObject([{ reason: 'SpareJoining', detail: 'its VM is ErrorUnschedulable' }]);
  expect(subjectsOf(warnings, 'SpareNeeded')).toEqual(['workers-a-spare']);
  await next.end();
  await expectCleanRun(lab, []);
  expect(lab.outages()).toEqual([]);
});

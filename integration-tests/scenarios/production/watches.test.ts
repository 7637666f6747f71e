import { describe, expect, it, onTestFinished } from 'vitest';
import { Namespaces } from '../../../src/api/upstream/kubernetes';
import { PROTECTED_LABEL } from '../../../src/api/ours/labels';
import { HostMaintenances, MaintenancePolicies } from '../../../src/api/ours/maintenance';
import { conditionOf, type KubeObject, resource } from '../../../src/api/object';
import { WATCH_LOST_ANNOTATION } from '../../../src/core/tenants/protection';
import { eventually, useLab } from '../support';
import { expectCleanRun, halfDrain } from '../support/maintenance';
import type { Rule } from './chart';
import { killLeader, scrape } from './helpers';

const lab = useLab({ plain: true });

const ClusterRoles = resource<KubeObject & { rules: Rule[] }>('rbac.authorization.k8s.io/v1', 'ClusterRole');

async function everyReplicaSays(line: string) {
  await eventually(line, async () => {
    const pages = await Promise.all(lab.file.controller.replicas.map(scrape));
    return pages.length === 2 && pages.every((page) => page.includes(line));
  });
}

const watchOf = (plural: string, healthy: 0 | 1) => `guestdrain_cache_healthy{resource="${plural}"} ${healthy}`;

describe("Cluster API's Machines", () => {
  it('are followed from one version to the other under running drains, with no conversion webhook', async () => {
    const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
    const { pids } = lab.file.controller;
    const [liftA, liftB] = await Promise.all([a1.blockDrain(), b1.blockDrain()]);
    await Promise.all([a1, b1].map((worker) => worker.maintain({ action: 'Restart' })));
    await Promise.all([a1, b1].map((worker) => worker.isBlockedBy('DisruptionBudgetUnsatisfiable')));

    await lab.serveClusterApi({ versions: ['v1beta2', 'v1beta1'], conversion: 'down' });
    await liftA();
    await a1.reaches('Succeeded');

    await lab.serveClusterApi({ versions: ['v1beta2'] });
    await liftB();
    await b1.reaches('Succeeded');
    await expectCleanRun(lab, ['worker-a1 stopped', 'worker-b1 stopped']);
    expect(lab.file.controller.pids).toEqual(pids);
  });

  it('that answer 404 hold the gates and the drains, which say why, under a new leader too', async () => {
    const { management } = lab;
    const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
    const policy = await lab.setPolicy('tenant-a', {});
    const protection = async () => conditionOf(await management.get(MaintenancePolicies, policy.metadata), 'Protected');
    const marks = async () => (await management.get(Namespaces, { name: a1.ref.namespace })).metadata;
    const lift = await halfDrain(a1);

    await lab.serveClusterApi({ machines: 'withdrawn' });
    await everyReplicaSays(watchOf('machines', 0));
    // A process that starts now has never seen a Machine.
    await killLeader(lab);
    await everyReplicaSays(watchOf('machines', 0));
    await everyReplicaSays('guestdrain_ready 1');

    for (let call = 0; call < 4; call++) await expect(b1.evict()).rejects.toThrow('does not serve machines');
    expect((await a1.isBlockedBy('WatchLost')).detail).toMatch(/^machines: the cluster does not serve/);
    await expect.poll(protection).toMatchObject({ status: 'Unknown', reason: 'WatchLost' });
    await expect.poll(marks).toMatchObject({
      labels: { [PROTECTED_LABEL]: 'true' },
      annotations: { [WATCH_LOST_ANNOTATION]: 'true' },
    });

    await lab.serveClusterApi();
    await lift();
    await a1.reaches('Succeeded');
    await expectCleanRun(lab, ['worker-a1 stopped']);
    await expect.poll(protection).toMatchObject({ status: 'True' });
    await expect.poll(async () => (await marks()).annotations?.[WATCH_LOST_ANNOTATION]).toBeUndefined();
    await everyReplicaSays(watchOf('machines', 1));
  });
});

it('a lost watch holds only the work that reads it', async () => {
  const { management } = lab;
  const a1 = lab.worker('a1');
  const { pids } = lab.file.controller;
  const role = await management.get(ClusterRoles, { name: 'guest-drain-controller' });
  const grant = (rules: Rule[]) => management.patch(ClusterRoles, role.metadata, { rules });
  onTestFinished(async () => void (await grant(role.rules)));

  const lost = ['hybridnodepools', 'nodemaintenances'];
  const kept = role.rules.map((rule) => ({ ...rule, resources: rule.resources.filter((one) => !lost.includes(one)) }));
  await grant(kept.filter(({ resources }) => resources.length > 0));
  // A watch that is open is not authorized again.
  await lab.restartApiServer();
  for (const plural of lost) await everyReplicaSays(watchOf(plural, 0));

  const preview = await lab.maintain('host-2', { dryRun: true });
  const blockers = async () => (await management.get(HostMaintenances, preview.ref)).status?.blockers;
  await expect
    .poll(blockers)
    .toMatchObject([{ reason: 'WatchLost', detail: expect.stringMatching(/^nodemaintenances: .*forbidden/) }]);

  await a1.call('restart');
  await a1.reaches('Succeeded');

  await grant(role.rules);
  await expect.poll(async () => (await management.get(HostMaintenances, preview.ref)).status?.phase).toBe('Planned');
  expect(JSON.stringify(await blockers())).not.toContain('WatchLost');
  await expectCleanRun(lab, ['worker-a1 stopped']);
  expect(lab.file.controller.pids).toEqual(pids);
  for (const plural of lost) await everyReplicaSays(watchOf(plural, 1));
});

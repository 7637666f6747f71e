import { once } from 'node:events';
import { request } from 'node:https';
import { connect } from 'node:net';
import { describe, expect, it } from 'vitest';
import { PodDisruptionBudgets, Pods, Secrets } from '../../../src/api/upstream/kubernetes';
import { Migrations } from '../../../src/api/upstream/kubevirt';
import { GuestMaintenances, HostMaintenances } from '../../../src/api/ours/maintenance';
import { eventually, pod, useLab, type Worker } from '../support';
import { expectCleanRun, halfDrain } from '../support/maintenance';
import { killLeader, scrape } from './helpers';

const lab = useLab({ plain: true });

const TENANTS = ['tenant-a', 'tenant-b'];
const allReach = (phase: string, workers: Worker[]) => Promise.all(workers.map((worker) => worker.reaches(phase)));

async function setReach(api: 'cut' | null) {
  for (const tenant of TENANTS) await lab.faultTenant(tenant, { api });
  if (api) await expect.poll(() => lab.connections()).toMatchObject({ 'tenant-a': 0, 'tenant-b': 0 });
}

function refusesConnections(url: string) {
  const { hostname, port } = new URL(url);
  const socket = connect(Number(port), hostname);
  return once(socket, 'connect')
    .then(
      () => false,
      () => true,
    )
    .finally(() => socket.destroy());
}

describe('the leader', () => {
  // Six kinds of operation go in step. A fault holds them all in each phase until the leader has been killed in it.
  it('can be killed in every phase of every kind of operation', async () => {
    const workers = (['a1', 'a2', 'a3', 'b1', 'b2', 'b3'] as const).map((id) => lab.worker(id));
    const [a1, a2, a3, b1, b2, b3] = workers;
    const moving = [a1, a2, a3, b1, b2];
    const lingering = ({ name }: Worker) => ({ namespace: 'default', name: `lingering-${name}` });
    // All of a tenant's guests go at once, which no disruption budget would allow.
    await lab.removePlatform();
    for (const tenant of TENANTS) {
      await lab.setPolicy(tenant, { maxUnavailable: '100%', drainBeforeMigration: 'Always' });
      await lab.guest(tenant).delete(PodDisruptionBudgets, { namespace: 'shop', name: 'web' });
    }
    await Promise.all(
      workers.map(async (worker) => {
        await worker.fault({ 'shutdown-after': 'never', 'migrate-after': 'never' });
        await worker.guest.run(pod({ ...lingering(worker), node: worker.name, faults: { 'stop-after': 'never' } }));
      }),
    );

    await setReach('cut');
    const host = await lab.maintain('host-1');
    const holds = [await a2.maintain({ action: 'Stop' }), await b3.maintain({ action: 'DrainOnly' })];
    await a3.call('restart');
    await lab.management.create(Migrations, { metadata: b2.ref, spec: { vmiName: b2.name } });
    await allReach('Queued', workers);
    await killLeader(lab);

    await setReach(null);
    await allReach('Draining', workers);
    await killLeader(lab);
    expect(lab.moves()).toEqual([]);

    await Promise.all(workers.map((worker) => worker.guest.fault(Pods, lingering(worker), { 'stop-after': '0s' })));
    await Promise.all([allReach('Moving', moving), b3.reaches('Held')]);
    await killLeader(lab);

    // A VM that has yet to leave would rightly stay, once its guest is out of sight.
    await expect.poll(() => lab.moves()).toHaveLength(3);
    for (const worker of [b1, b2])
      await expect.poll(() => worker.migrations()).toMatchObject([{ status: { phase: 'Running' } }]);
    await setReach('cut');
    await Promise.all(moving.map((worker) => worker.fault({ 'shutdown-after': '0s', 'migrate-after': '0s' })));
    await Promise.all([a2.reaches('Held'), allReach('Recovering', [a1, a3, b1, b2])]);
    await killLeader(lab);

    await host.meets('SafeToPowerOff');
    await lab.management.delete(HostMaintenances, host.ref);
    for (const { ref } of holds) await lab.management.delete(GuestMaintenances, ref);
    await a2.reaches('Recovering');
    await killLeader(lab);

    await setReach(null);
    await allReach('Succeeded', [a1, a3, b1, b2]);
    await expectCleanRun(lab, [
      'worker-a1 stopped',
      'worker-a2 stopped',
      'worker-a3 stopped',
      'worker-b1 migrated',
      'worker-b2 migrated',
    ]);
    for (const worker of workers) expect(await worker.isInService()).toBe(true);
  }, 400_000);

  it('is replaced when it freezes past its lease, and serves on without acting when it thaws', async () => {
    const a1 = lab.worker('a1');
    const lift = await halfDrain(a1);
    const frozen = await lab.leader();

    process.kill(frozen.pid, 'SIGSTOP');
    await lift();
    await a1.reaches('Succeeded');
    expect((await lab.leader()).pod).not.toBe(frozen.pod);

    // All that it knows says that the guest must be cordoned and drained.
    process.kill(frozen.pid, 'SIGCONT');
    await expect.poll(() => lab.logs()[`${frozen.pod}.log`]).toContain('the leader Lease was lost');
    expect(await scrape(frozen)).toMatch(/^guestdrain_leader 0\n[^]*^guestdrain_ready 1$/m);
    await expect.poll(() => scrape(frozen)).toContain('guestdrain_tenant_connections 0');
    await expectCleanRun(lab, ['worker-a1 stopped']);
  });

  it('hands over when its own host is drained', async () => {
    const evicted = await lab.leader();
    const number = evicted.host.at(-1);

    const { code, output } = await lab.management.drain(evicted.host).done;
    expect(code, output).toBe(0);

    expect((await lab.leader()).host).not.toBe(evicted.host);
    await lab.management.cordon(evicted.host, false);
    await expectCleanRun(lab, [`worker-a${number} stopped`, `worker-b${number} migrated`]);
    expect(lab.logs()[`${evicted.pod}.log`]).toContain('stopping');
  });

  it('answers a call to a gate that is under way when it stops', async () => {
    const { pid, webhook } = await lab.leader();
    const { data } = await lab.management.get(Secrets, { namespace: 'guest-drain', name: 'guest-drain-webhook' });
    const { namespace, name } = (await lab.worker('a1').launcher()).metadata;
    const review = {
      uid: 'last',
      operation: 'CREATE',
      dryRun: true,
      namespace,
      name,
      userInfo: { username: 'drainer' },
      object: {},
    };
    const call = request(`${webhook}/${atob(data!.token!)}/eviction`, {
      method: 'POST',
      headers: { expect: '100-continue' },
      rejectUnauthorized: false,
    });
    await once(call, 'continue');

    process.kill(pid, 'SIGTERM');
    const [[response]] = await Promise.all([
      once(call, 'response'),
      eventually('its port to close', () => refusesConnections(webhook)).then(() =>
        call.end(JSON.stringify({ request: review })),
      ),
    ]);

    expect(response.resume().statusCode).toBe(200);
  });

  it("carries on through a restart of the management cluster's API server", async () => {
    const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
    const host = await lab.maintain('host-1');
    await eventually('a guest to be cordoned', () => a1.isCordoned());

    await lab.restartApiServer();

    await allReach('Succeeded', [a1, b1]);
    await host.reaches('Succeeded');
    await host.end();
    await expectCleanRun(lab, ['worker-a1 stopped', 'worker-b1 migrated']);
    await expect.poll(async () => scrape(await lab.leader())).not.toMatch(/^guestdrain_cache_healthy.* 0$/m);
  });
});

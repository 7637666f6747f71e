import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { Agent, request } from 'undici';
import { expect, it, onTestFinished } from 'vitest';
import { Secrets } from '../../../src/api/upstream/kubernetes';
import { inlineConnection } from '../../../src/kube/connection';
import { eventually, useLab } from '../support';
import { expectCleanRun, halfDrain } from '../support/maintenance';
import { scrape } from './helpers';

const lab = useLab({ plain: true });

/** By default it lasts only until every replica has noticed, and the Lease has been lost. */
const OUTAGE_MS = Number(process.env.OUTAGE_SECONDS ?? 0) * 1000;

function apiServerOf(server: string) {
  const processes = execFileSync('ps', ['-Aww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' }).split('\n');
  const [pid] = processes
    .map((line) => line.trim().split(/ +/))
    .find(
      ([, parent, ...args]) =>
        Number(parent) === lab.file.pid && args.includes(`--secure-port=${new URL(server).port}`),
    )!;
  return Number(pid);
}

it("every replica outlasts an outage of the management cluster's API server, and work goes on after it", async () => {
  const a1 = lab.worker('a1');
  const { pids, replicas } = lab.file.controller;
  const { server, tls } = inlineConnection(readFileSync(lab.file.management, 'utf8'));
  const secret = await lab.management.get(Secrets, { namespace: 'guest-drain', name: 'guest-drain-webhook' });
  const review = {
    uid: 'u',
    operation: 'DELETE',
    userInfo: { username: 'alice' },
    oldObject: await lab.worker('b1').vmi(),
  };
  const dispatcher = new Agent({ connect: { ca: tls.ca } });
  async function askGate({ webhook }: { webhook: string }) {
    const options = { method: 'POST', body: JSON.stringify({ request: review }), dispatcher };
    return json((await request(`${webhook}/${atob(secret.data!.token!)}/vmi-deletion`, options)).body);
  }
  const lift = await halfDrain(a1);

  const apiServer = apiServerOf(server);
  const thaw = () => void process.kill(apiServer, 'SIGCONT');
  onTestFinished(thaw);
  process.kill(apiServer, 'SIGSTOP');
  const endsAt = Date.now() + OUTAGE_MS;
  const hasNoticed = (page: string) =>
    page.includes('guestdrain_leader 0') && page.includes('guestdrain_cache_healthy{resource="machines"} 0');
  await eventually(
    'the replicas to notice',
    async () => (await Promise.all(replicas.map(scrape))).every(hasNoticed) && Date.now() > endsAt,
    OUTAGE_MS + 120_000,
  );

  for (const replica of replicas) {
    expect((await fetch(new URL('/readyz', replica.metrics))).status).toBe(200);
    expect(await askGate(replica)).toMatchObject({
      response: { allowed: false, status: { code: 429, message: expect.stringContaining('until it can watch') } },
    });
  }

  thaw();
  await lift();
  await a1.reaches('Succeeded');
  await expectCleanRun(lab, ['worker-a1 stopped']);
  expect(lab.file.controller.pids).toEqual(pids);
}, 400_000);

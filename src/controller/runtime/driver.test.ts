import { pino } from 'pino';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { FINALIZER } from '../../api/ours/labels';
import { GuestMaintenances } from '../../api/ours/maintenance';
import { Nodes } from '../../api/upstream/kubernetes';
import { takeHold } from '../../core/objects/holds';
import { meta, node, patched } from '../../core/testing/objects';
import * as backoff from '../../kube/backoff';
import { Cache } from '../../kube/cache';
import { ApiError } from '../../kube/errors';
import { StaleViewError, WatchLostError } from '../../kube/staleness';
import { lifetime } from '../../kube/testing/server';
import { openForDrains } from '../clusters/tenant-caches';
import { Tenants } from '../clusters/tenants';
import { Metrics } from '../telemetry/metrics';
import { Driver, NO_PROGRESS_MS } from './driver';
import { RESYNC_MS } from './loop';

beforeEach(() => {
  vi.useFakeTimers();
  // Fake timers do not reach node:timers/promises.
  vi.spyOn(backoff, 'pause').mockImplementation((ms) => new Promise((resolve) => setTimeout(resolve, ms)));
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const elapse = (ms = 10) => vi.advanceTimersByTimeAsync(ms);

/** Drives one request of a kind whose plans the test makes. A step or a check is a function. */
function drive(plan: (request) => object, stored: object = {}) {
  const log: string[] = [];
  let version = 1;
  const write = async (what: string, object) => {
    await new Promise((resolve) => setTimeout(resolve, 1));
    log.push(what);
    return patched(JSON.parse(JSON.stringify(object)), { metadata: { resourceVersion: String(++version) } });
  };
  const client = {
    replace: (_, object) => write('status', object),
    patch: (kind, ref, patch) => write(kind.kind, patched((kind === Nodes ? nodes : cache).get(ref), patch)),
    create: async () => undefined,
    weigh: () => 0,
  };
  const [cache, nodes] = [new Cache(client, GuestMaintenances), new Cache(client, Nodes)];
  cache.set(patched({ metadata: meta('ns/work'), spec: {} }, stored));
  const kind = {
    name: 'test',
    cache,
    isOver: ({ status }) => status?.phase === 'Over',
    labelsOf: ({ status }) => (status?.tenant ? { tenant: status.tenant } : {}),
    perishableConditions: ['Safe'],
    plan: (request) => ({
      status: { phase: 'Working', message: 'Working.' },
      steps: [],
      wakeAt: Infinity,
      needsFinalizer: true,
      take: async (step, holds) => step(holds),
      ...plan(request),
    }),
  };
  const context = {
    log: pino({ enabled: false }),
    metrics: new Metrics(),
    tenants: new Tenants(client, openForDrains),
    client,
  };
  new Driver(kind, { ...context, signal: lifetime().signal });
  return { log, nodes, metrics: context.metrics, request: () => cache.list()[0]! };
}

const refuse = (error: Error) => () => Promise.reject(error);

it('sets the finalizer, checks, stores the status, and only then takes the steps', async () => {
  const say = (word: string) => () => log.push(word);
  const { log } = drive(({ status }) => (status ? {} : { checks: [say('check')], steps: [say('step')] }));
  await elapse();
  expect(log).toEqual(['GuestMaintenance', 'check', 'status', 'step']);
});

it('stores nothing and takes no step after a check has failed', async () => {
  const step = vi.fn();
  const { request } = drive(() => ({ checks: [refuse(new StaleViewError('a pod is there'))], steps: [step] }));
  await elapse(5000);
  expect(request().status).toBeUndefined();
  await elapse(40_000);
  expect(request().status).toMatchObject({ blockers: [{ reason: 'RequestFailed', detail: 'a pod is there' }] });
  expect([request().status!.phase, step.mock.calls]).toEqual([undefined, []]);
});

it.each([404, 409])(
  "takes a %i for a lagging cache at first, then for a blocker with the server's answer",
  async (code) => {
    let error: Error | undefined = new ApiError(code, { message: 'the answer' });
    const { request } = drive(() => ({ steps: [() => error && Promise.reject(error)] }));
    await elapse(5000);
    expect(request().status!.blockers).toBeUndefined();
    await elapse(40_000);
    expect(request().status).toMatchObject({
      message: expect.stringMatching(/^Working. .*the answer$/),
      blockers: [{ reason: 'RequestFailed', selfResolving: true }],
      conditions: [{ type: 'Blocked', status: 'True' }],
    });
    await elapse(180_000);
    expect(request().status!.blockers).toMatchObject([{ selfResolving: false }]);

    error = undefined;
    await elapse(20_000);
    expect(request().status).toEqual({ phase: 'Working', message: 'Working.' });
  },
);

it.each([403, 429, 500])('reports a %i at once', async (code) => {
  const { request } = drive(() => ({ steps: [refuse(new ApiError(code, { message: 'no' }))] }));
  await elapse(2000);
  expect(request().status!.blockers).toMatchObject([{ reason: 'RequestFailed', detail: 'no' }]);
});

function keepCordoned() {
  const guest = () => nodes.get({ name: 'guest' })!;
  const { nodes, ...rest } = drive(() => {
    const patch = takeHold(guest(), 'us', { cordon: true }, Date.now());
    return { steps: patch ? [(holds) => holds.write(nodes, guest(), patch)] : [], wakeAt: Date.now() + 5 };
  });
  nodes.set(node('guest'));
  return { ...rest, nodes, guest, uncordon: () => nodes.set(patched(guest(), { spec: { unschedulable: null } })) };
}

it('puts a cordon back promptly each time in a short burst of undoing', async () => {
  const { guest, uncordon } = keepCordoned();
  await elapse(100);
  for (let undone = 1; undone <= 12; undone++) {
    uncordon();
    await elapse(1500);
    expect([undone, guest().spec?.unschedulable]).toEqual([undone, true]);
  }
});

it('slows down, and says why, when a cordon keeps being undone', async () => {
  const { log, nodes, request, uncordon } = keepCordoned();
  nodes.onChange((guest) => guest.spec?.unschedulable && uncordon());
  await elapse(30_000);
  expect(log.filter((write) => write === 'Node').length).toBeLessThanOrEqual(26);
  expect(request().status!.blockers).toMatchObject([{ detail: 'something keeps undoing the change to Node guest' }]);
});

it('keeps the status through a lost watch, but no verdict that may have gone stale', async () => {
  const status = { phase: 'Working', conditions: [{ type: 'Safe', status: 'True' }] };
  const { log, request } = drive(
    () => {
      throw new WatchLostError('pods: forbidden');
    },
    { status },
  );
  await elapse(5000);
  expect(request().status).toMatchObject({
    phase: 'Working',
    blockers: [{ reason: 'WatchLost', detail: 'pods: forbidden' }],
    conditions: [
      { type: 'Safe', status: 'Unknown' },
      { type: 'Blocked', status: 'True' },
    ],
  });
  expect(log).toEqual(['status']);
});

it('plans again from time to time with no news, and in the end reports a request that gets nowhere', async () => {
  let message = 'Working.';
  const { request } = drive(() => ({ status: { phase: 'Moving', message } }));
  await elapse(NO_PROGRESS_MS - RESYNC_MS);
  expect(request().status!.blockers).toBeUndefined();
  await elapse(3 * RESYNC_MS);
  expect(request().status!.blockers).toMatchObject([{ reason: 'NoProgress', detail: 'Moving', selfResolving: false }]);
  message = 'Further.';
  await elapse(RESYNC_MS);
  expect(request().status).toEqual({ phase: 'Moving', message });
});

it('hands the metrics the unfinished requests of whatever kind it drives', async () => {
  const [working, over] = [drive(() => ({})), drive(() => ({}), { status: { phase: 'Over' } })];
  await elapse();
  expect(working.metrics.followed.get('GuestMaintenance')!()).toEqual([working.request()]);
  expect(over.metrics.followed.get('GuestMaintenance')!()).toEqual([]);
});

it('lets a request rest for as long as it likes', async () => {
  const { request } = drive(() => ({ isAtRest: true }));
  await elapse(2 * NO_PROGRESS_MS);
  expect(request().status!.blockers).toBeUndefined();
});

it('gives the last of something to one request only, whatever their kinds', async () => {
  const isTaken = () => [first, second].some(({ request }) => request().status?.phase === 'Holding');
  const contend = ({ status }) =>
    status?.phase === 'Holding' ? { status } : isTaken() ? {} : { status: { phase: 'Holding' }, claim: [] };
  const [first, second] = [drive(contend), drive(contend)];
  await elapse(100);
  expect([first, second].map(({ request }) => request().status!.phase)).toEqual(['Holding', 'Working']);
});

it('labels a record and takes its finalizer off, without planning it', async () => {
  const plan = vi.fn();
  const { request } = drive(plan, {
    metadata: { finalizers: ['theirs', FINALIZER] },
    status: { phase: 'Over', tenant: 'shop' },
  });
  await elapse();
  expect(request().metadata).toMatchObject({ finalizers: ['theirs'], labels: { tenant: 'shop' } });
  expect(plan).not.toHaveBeenCalled();
});

import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { meta } from '../../core/testing/objects';
import * as backoff from '../../kube/backoff';
import * as cpu from '../clusters/cpu-limit';
import { TenantSession } from '../clusters/tenant-session';
import { Tenants } from '../clusters/tenants';
import { PREVIEW_SHARE, PreviewLane } from './preview-lane';
import { MAX_FOLLOWED_BYTES, Previews, REVISIT_MS } from './previews';

const LISTING_MS = 100;
const world = vi.hoisted(() => ({ bytes: 0, listed: [] as string[], hanging: '' }));

vi.mock('../clusters/tenant', () => ({
  TenantConnection: class {
    readonly since = Date.now();
    readonly heldBytes = world.bytes;
    close = () => undefined;

    constructor(
      _client,
      readonly namespace: string,
    ) {
      world.listed.push(namespace);
    }

    get access() {
      const isListed = Date.now() >= this.since + LISTING_MS && this.namespace !== world.hanging;
      return isListed ? { state: 'Connected', cluster: { all: [] } } : { state: 'Connecting', since: this.since };
    }
  },
}));

let spentMs = 0;
const { signal } = new AbortController();

beforeEach(() => {
  vi.useFakeTimers();
  vi.spyOn(backoff, 'pause').mockImplementation((ms) => new Promise((resolve) => setTimeout(resolve, ms)));
  vi.spyOn(cpu, 'cpuMs').mockImplementation(() => spentMs);
  Object.assign(world, { bytes: 1000, listed: [], hanging: '' });
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

async function finished<T>(work: Promise<T>) {
  let isDone = false;
  void work.finally(() => (isDone = true)).catch(() => undefined);
  while (!isDone) await vi.advanceTimersByTimeAsync(20);
  return work;
}

/** Each preview asks every tenant for the site's news, and keeps count of the work. */
function site(size: number) {
  const tenants = new Tenants(undefined, undefined);
  const previews = new Previews(tenants);
  const hosted = Array.from({ length: size }, (_, index) => ({ metadata: meta(`clusters/t${index}`) }));
  const seen = { news: 'old', answered: 0, mostConnected: 0 };
  const look = ({ state }) => {
    seen.answered++;
    seen.mostConnected = Math.max(seen.mostConnected, tenants.size);
    return { text: state === 'Connected' ? seen.news : state };
  };
  async function pass(name: string, { askedAt = 0, mayGoOn = () => true } = {}) {
    const session = new TenantSession(tenants, name, () => undefined);
    const result = await previews.plan({ session, askedAt, mayGoOn, signal }, ({ ofTenant }) =>
      hosted.map((tenant) => ofTenant(tenant, 'news', look)?.text),
    );
    session.end();
    return result;
  }
  return { tenants, previews, hosted, seen, pass };
}

/** One tenant, while another that is large is connected for a drain. */
function crowdedSite() {
  world.bytes = MAX_FOLLOWED_BYTES;
  const made = site(1);
  made.tenants.use({ metadata: meta('clusters/draining') }, 'drain', () => undefined);
  world.listed = [];
  return made;
}

it('lets previews that wait at the same time share an answer, and no later pass use it', async () => {
  const { seen, pass } = site(2);
  const results = await finished(Promise.all(['a', 'b', 'c'].map((name) => pass(name))));
  expect([results, seen.answered]).toEqual([Array(3).fill({ plan: ['old', 'old'] }), 2]);

  seen.news = 'new';
  expect(await finished(pass('a'))).toEqual({ plan: ['new', 'new'] });
  expect(world.listed).toHaveLength(2);
});

it('holds only a few large tenants at a time, and lists each once', async () => {
  world.bytes = MAX_FOLLOWED_BYTES / 2;
  const { tenants, seen, pass } = site(40);
  expect((await finished(pass('a'))).plan).toEqual(Array(40).fill('old'));
  expect(world.listed).toHaveLength(40);
  expect(seen.mostConnected).toBeLessThanOrEqual(4);
  expect(tenants.size).toBeLessThanOrEqual(2);
});

it('follows a tenant of any size while it is the only one', async () => {
  world.bytes = 2 * MAX_FOLLOWED_BYTES;
  const { seen, pass } = site(1);
  await finished(pass('a'));
  seen.news = 'new';
  expect(await finished(pass('a'))).toEqual({ plan: ['new'] });
});

it('dates a plan by its visit to a tenant that was let go, and visits again in time or for a new preview', async () => {
  const { seen, pass } = crowdedSite();
  await finished(pass('a'));
  const visitedBy = Date.now();
  seen.news = 'new';
  await vi.advanceTimersByTimeAsync(REVISIT_MS / 2);
  const { plan, asOf } = await finished(pass('a'));
  expect([plan, asOf! <= visitedBy]).toEqual([['old'], true]);

  expect(await finished(pass('b', { askedAt: Date.now() }))).toEqual({ plan: ['new'] });
  seen.news = 'newer';
  await vi.advanceTimersByTimeAsync(REVISIT_MS);
  expect(await finished(pass('a'))).toEqual({ plan: ['newer'] });
});

it('answers for the site first, in steps, so that what follows from it lists no tenant again', async () => {
  const { tenants, previews, hosted } = crowdedSite();
  const stepTimes = new Set<number>();
  function* topics() {
    for (const topic of ['second', 'third']) {
      spentMs += 500;
      stepTimes.add(Date.now());
      yield topic;
    }
  }
  const sitting = {
    session: new TenantSession(tenants, 'a', () => undefined),
    askedAt: 0,
    mayGoOn: () => true,
    signal,
  };
  const { plan } = await finished(
    previews.plan(sitting, ({ inSteps, ofTenant }) =>
      ['first', ...(inSteps('topics', topics) ?? [])].map((topic) => ofTenant(hosted[0], topic, () => topic)),
    ),
  );
  expect([plan, world.listed.length, stepTimes.size]).toEqual([['first', 'second', 'third'], 1, 2]);
});

it('plans with what it has when it may not go on, and never waits for ever on a tenant', async () => {
  world.hanging = 'clusters-t1';
  const { pass } = site(2);
  const dueAt = Date.now() + 1000;
  expect((await finished(pass('a', { mayGoOn: () => Date.now() < dueAt }))).plan).toEqual(['old', undefined]);
  expect((await finished(pass('a'))).plan).toEqual(['old', 'Connecting']);
});

it('keeps all previews together to their share of the event loop', async () => {
  const lane = new PreviewLane();
  const startedAt = Date.now();
  await finished(Promise.all(Array.from({ length: 200 }, () => lane.run(() => (spentMs += 50), signal))));
  expect((200 * 50) / (Date.now() - startedAt)).toBeCloseTo(PREVIEW_SHARE, 1);
});

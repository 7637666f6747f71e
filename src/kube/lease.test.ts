import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import type { KubeObject } from '../api/object';
import { Election, microTime } from './lease';
import { FakeApi, lifetime, serve, until } from './testing/server';

const DURATION_MS = 3000;
const lease = { name: 'lease' };

// The clock stands still unless a test moves it, so a slow machine expires no lease.
let now: number;
beforeEach(() => {
  now = 1;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
});
afterEach(() => void vi.restoreAllMocks());

async function setUp() {
  const api = new FakeApi();
  const connect = await serve(api.handler);
  const spec = () => (api.items[0] as { spec?: { holderIdentity: string } } | undefined)?.spec;
  const heldBy = (holderIdentity: string) => {
    const spec = { holderIdentity, leaseDurationSeconds: DURATION_MS / 1000, renewTime: microTime(0) };
    api.store({ metadata: lease, spec } as unknown as KubeObject);
  };
  function campaign(identity: string) {
    const stop = lifetime();
    const election = new Election(connect(), { lease, identity, durationMs: DURATION_MS, onError: () => undefined });
    const lead = vi.fn<(term: AbortSignal) => void | Promise<void>>();
    const ended = election.run(stop.signal, lead).catch((error: Error) => error.message);
    const leads = (terms = 1) => until(() => expect(lead).toHaveBeenCalledTimes(terms));
    const isDeposed = () => until(() => expect(lead.mock.lastCall?.[0].aborted).toBe(true));
    return { election, lead, stop, ended, leads, isDeposed };
  }
  return { api, holder: () => spec()?.holderIdentity, heldBy, campaign };
}

describe('an election', () => {
  it('has one leader, who hands over without waiting for the lease to run out', async () => {
    const { holder, campaign } = await setUp();
    const candidates = { a: campaign('a'), b: campaign('b') };
    await until(() => expect(holder()).toBeDefined());
    const [first, second] = holder() === 'a' ? [candidates.a, candidates.b] : [candidates.b, candidates.a];
    await first.leads();
    expect(second.election.isLeading).toBe(false);

    first.stop.abort();
    await second.leads();
    expect(first.election.isLeading).toBe(false);
    expect(await first.ended).toBeUndefined();
  });

  it("times a silent holder by its own clock, not by the lease's dates", async () => {
    const { api, holder, heldBy, campaign } = await setUp();
    heldBy('silent');
    const candidate = campaign('a');
    const looks = vi.mocked(performance.now).mock.calls;
    await until(() => expect(api.watches.size).toBe(1));
    const before = looks.length;
    await until(() => expect(looks.length).toBeGreaterThan(before + 2));
    expect(holder()).toBe('silent');

    now += DURATION_MS + 1;
    await candidate.leads();
  });

  it('takes up its own lease at once after a restart', async () => {
    const { heldBy, campaign } = await setUp();
    heldBy('a');
    await campaign('a').leads();
  });

  it('stops leading before anyone else could start when it cannot renew, and leads again afterwards', async () => {
    const { api, campaign } = await setUp();
    const { election, leads, isDeposed } = campaign('a');
    await leads();
    api.failure = 503;

    now += DURATION_MS * 0.7;
    expect(election.isLeading).toBe(false);
    await isDeposed();

    api.failure = undefined;
    await leads(2);
    expect(election.isLeading).toBe(true);
  });

  it('stops leading when it sees the lease in other hands', async () => {
    const { heldBy, campaign } = await setUp();
    const { election, leads, isDeposed } = campaign('a');
    await leads();
    heldBy('b');
    await isDeposed();
    expect(election.isLeading).toBe(false);
  });

  it('lets no work of one term go on into the next', async () => {
    const { heldBy, campaign } = await setUp();
    const { election, lead, leads, isDeposed } = campaign('a');
    let finish = () => {};
    lead.mockReturnValueOnce(new Promise<void>((resolve) => (finish = resolve)));
    await leads();
    heldBy('b');
    await isDeposed();

    // A rival that started later has had the time to take the lease and give it up.
    heldBy('');
    const rival = campaign('c');
    await rival.leads();
    rival.stop.abort();
    await rival.ended;
    expect(lead).toHaveBeenCalledOnce();
    expect(election.isLeading).toBe(false);

    finish();
    await leads(2);
  });

  it('stays away for as long as a server that throttles it asks', async () => {
    const { api, campaign } = await setUp();
    const { leads } = campaign('a');
    await leads();
    await until(() => expect(api.watches.size).toBe(1));
    Object.assign(api, { failure: 429, retryAfter: '1', requests: 0 });
    await until(() => expect(api.requests).toBe(1));

    const looks = vi.mocked(performance.now).mock.calls;
    const before = looks.length;
    await until(() => expect(looks.length).toBeGreaterThan(before + 6));
    expect(api.requests).toBe(1);

    now += 1001;
    await until(() => expect(api.requests).toBe(2));
  });
});

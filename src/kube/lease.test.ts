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
    const lead = vi.fn();
    const ended = election.run(stop.signal, lead).catch((error: Error) => error.message);
    return { election, lead, stop, ended, leads: () => until(() => expect(lead).toHaveBeenCalledOnce()) };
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

  it('stops leading before anyone else could start, when it cannot renew', async () => {
    const { api, campaign } = await setUp();
    const { election, leads, ended } = campaign('a');
    await leads();
    api.failure = 503;

    now += DURATION_MS * 0.7;
    expect(election.isLeading).toBe(false);
    expect(await ended).toBe('the leader Lease was lost');
  });

  it('stops leading when it sees the lease in other hands', async () => {
    const { heldBy, campaign } = await setUp();
    const { election, leads, ended } = campaign('a');
    await leads();
    heldBy('b');
    expect(await ended).toBe('the leader Lease was lost');
    expect(election.isLeading).toBe(false);
  });
});

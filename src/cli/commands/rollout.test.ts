import { describe, expect, it, vi } from 'vitest';
import { meta } from '../../core/testing/objects';
import { rollOut } from './rollout';

describe('--not-before for a rollout that has been started', () => {
  const notBefore = '2027-01-09T08:00:00Z';

  async function goOnWith(spec: object) {
    const [patch, show] = [vi.fn(), vi.fn()];
    const client = { list: async () => [{ metadata: meta('fw'), spec }], patch };
    await rollOut({ client, terminal: { show }, confirm: vi.fn() }, 'fw', { notBefore, follow: false });
    return { patches: patch.mock.calls.map((call) => call[2]), shown: show.mock.calls.flat() };
  }

  it('delays one that is resumed', async () => {
    expect(await goOnWith({ paused: true })).toEqual({ patches: [{ spec: { paused: false, notBefore } }], shown: [] });
  });

  it('is said to change nothing in one that is running', async () => {
    expect(await goOnWith({})).toEqual({ patches: [], shown: [expect.stringContaining('changes nothing')] });
  });
});

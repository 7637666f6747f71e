import { expect, it, vi } from 'vitest';
import { protectionOf } from './protection';

vi.mock('../shared/cluster/watch', () => ({}));

it('a tenant is not plainly Protected while the gates of one of its namespaces have lost a watch', () => {
  const gated = new Map([
    ['native', 'Current'],
    ['pool', 'WatchLost'],
  ] as const);
  expect(protectionOf({ setting: 'Enabled', vmNamespaces: ['native'], gated })).toBe('Protected');
  expect(protectionOf({ setting: 'Enabled', vmNamespaces: ['native', 'pool'], gated })).toBe('WatchLost');
});

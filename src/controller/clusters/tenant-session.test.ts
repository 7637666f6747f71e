import { describe, expect, it } from 'vitest';
import type { HostedCluster } from '../../api/upstream/hypershift';
import type { TenantAccess } from '../../core/objects/cluster';
import { meta } from '../../core/testing/objects';
import type { Tenants } from './tenants';
import { TenantSession } from './tenant-session';

const shop = { metadata: meta('shop') } as HostedCluster;
const start = () =>
  new TenantSession(
    { use: () => ({ state: 'Connected', cluster: { all: [{ heldBytes: 2 ** 20 }] } }) } as unknown as Tenants,
    'test',
    () => undefined,
  );

const quick = (access: TenantAccess) => ('tooLarge' in access ? 'TooLarge' : access.state);
function endless(access: TenantAccess) {
  while (access.state === 'Connected');
  return quick(access);
}

describe('planning with a tenant', () => {
  it("lets the planner's errors through", () => {
    expect(() => start().withTenant(shop, () => JSON.parse('{'))).toThrow(SyntaxError);
  });

  it('takes a tenant that costs too much for too large, for the rest of the pass', () => {
    const session = start();
    expect(session.withTenant(shop, quick)).toBe('Connected');
    expect(session.withTenant(shop, endless)).toBe('TooLarge');
    expect(session.withTenant(shop, quick)).toBe('TooLarge');
    expect(start().withTenant(shop, quick)).toBe('Connected');
  });
});

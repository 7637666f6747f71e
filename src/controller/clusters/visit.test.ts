import { describe, expect, it } from 'vitest';
import type { HostedCluster } from '../../api/hypershift';
import type { TenantAccess } from '../../core/cluster';
import { meta } from '../../core/testing/objects';
import type { Tenants } from './tenants';
import { Visit } from './visit';

const [shop, bank, farm] = ['shop', 'bank', 'farm'].map((name) => ({ metadata: meta(name) }) as HostedCluster);
const start = () =>
  new Visit(
    { use: () => ({ state: 'Connected', cluster: { heldBytes: 2 ** 20 } }) } as unknown as Tenants,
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
    expect(() => start().withTenant(shop!, () => JSON.parse('{'))).toThrow(SyntaxError);
  });

  it('takes a tenant that costs too much for too large, and limits the whole pass too', () => {
    const visit = start();
    expect(visit.withTenant(shop!, endless)).toBe('TooLarge');
    expect(visit.withTenant(shop!, quick)).toBe('TooLarge');
    expect(visit.withTenant(bank!, quick)).toBe('Connected');
    expect(visit.withTenant(bank!, endless)).toBe('TooLarge');
    expect(visit.withTenant(farm!, quick)).toBe('TooLarge');
  });
});

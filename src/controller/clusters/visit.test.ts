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

const quick = ({ state }: TenantAccess) => state;
function endless({ state }: TenantAccess) {
  while (state === 'Connected');
  return state;
}

describe('planning with a tenant', () => {
  it("lets the planner's errors through", () => {
    expect(() => start().withTenant(shop!, () => JSON.parse('{'))).toThrow(SyntaxError);
  });

  it('takes a tenant that costs too much for unreachable, and limits the whole pass too', () => {
    const visit = start();
    expect(visit.withTenant(shop!, endless)).toBe('Unreachable');
    expect(visit.withTenant(shop!, quick)).toBe('Unreachable');
    expect(visit.withTenant(bank!, quick)).toBe('Connected');
    expect(visit.withTenant(bank!, endless)).toBe('Unreachable');
    expect(visit.withTenant(farm!, quick)).toBe('Unreachable');
  });
});

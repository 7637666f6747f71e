import { describe, expect, it, vi } from 'vitest';
import type { HostedCluster } from '../../api/hypershift';
import { meta } from '../../core/testing/objects';
import type { Tenants } from './tenants';
import { Visit } from './visit';

const tenant = { metadata: meta('clusters/shop') } as HostedCluster;

function visit() {
  const connection = {
    access: { state: 'Connected' } as object,
    suspend: (error: string) => (connection.access = { state: 'Unreachable', error }),
  };
  const tenants = { use: vi.fn((..._: unknown[]) => connection) };
  const wake = vi.fn();
  const news = () => (tenants.use.mock.lastCall![2] as () => void)();
  return { withTenant: new Visit(tenants as unknown as Tenants, 'test', wake).withTenant, news, wake };
}

describe('planning with a tenant', () => {
  it("returns the plan, and lets the planner's errors through", () => {
    const { withTenant } = visit();
    expect(withTenant(tenant, ({ state }) => state)).toBe('Connected');
    expect(() => withTenant(tenant, () => JSON.parse('{'))).toThrow(SyntaxError);
  });

  it('stops a plan that never ends, and plans as for an unreachable tenant', () => {
    const { withTenant, news, wake } = visit();
    const planned = withTenant(tenant, (access) => {
      while (access.state === 'Connected');
      return access;
    });
    expect(planned).toEqual({ state: 'Unreachable', error: 'planning for it took over the limit of 2000 ms' });

    news();
    expect(wake.mock.lastCall![0]).toBeGreaterThanOrEqual(4000);
  });
});

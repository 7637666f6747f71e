import { pino } from 'pino';
import { afterEach, expect, it, vi } from 'vitest';
import { FINALIZER } from '../api/labels';
import { meta, node } from '../core/testing/objects';
import * as backoff from '../kube/backoff';
import type { Client } from '../kube/client';
import { ApiError } from '../kube/errors';
import { WatchLostError } from '../kube/staleness';
import { lifetime, until } from '../kube/testing/server';
import { FleetCaches } from './clusters/fleet';
import { Tenants } from './clusters/tenants';
import { parseConfig } from './config';
import { lead } from './leader';
import { Metrics } from './telemetry/metrics';
import { reportWatchLost } from './watch-lost';

afterEach(() => void vi.restoreAllMocks());

function setUp() {
  const replace = vi.fn(async (_, object) => JSON.parse(JSON.stringify(object)));
  const never = () => new Promise<never>(() => undefined);
  const pages = () => ({ [Symbol.asyncIterator]: () => ({ next: never }) });
  const client = { replace, pages, patch: never, create: async () => undefined } as unknown as Client;
  const config = parseConfig('');
  const fleet = new FleetCaches(client, config);
  fleet.nodes.set(node('host-1'));
  const request = { metadata: meta('work', { finalizers: [FINALIZER] }), spec: { nodeName: 'host-1' } };
  fleet.hostMaintenances.set(request);
  const shared = { config, client, fleet, log: pino({ enabled: false }), metrics: new Metrics() };
  function startTerm() {
    const term = lifetime();
    const offSwitch = { isThrown: () => false, onChange: () => undefined };
    return { term, ended: lead({ ...shared, tenants: new Tenants(client), signal: term.signal }, offSwitch) };
  }
  return { fleet, request, replace, startTerm };
}

it("a leader's term ends only after its passes have, and leaves no listener behind", async () => {
  const { fleet, replace, startTerm } = setUp();
  const events: string[] = [];
  let answer = () => {};
  replace.mockImplementationOnce((_, object) => new Promise((resolve) => (answer = () => resolve(object))));
  const { term, ended } = startTerm();
  await until(() => expect(replace).toHaveBeenCalled());

  term.abort();
  setImmediate(() => (events.push('answered'), answer()));
  await ended.then(() => events.push('ended'));
  expect(events).toEqual(['answered', 'ended']);

  const looks = vi.spyOn(fleet.hostMaintenances, 'list');
  fleet.nodes.set(node('host-2'));
  expect(looks).not.toHaveBeenCalled();
});

it('a pass that is throttled rests for as long as the server asks', async () => {
  const { replace, startTerm } = setUp();
  const pause = vi.spyOn(backoff, 'pause');
  replace.mockRejectedValueOnce(new ApiError(429, {}, '20'));
  startTerm();
  await until(() => expect(pause).toHaveBeenCalledWith(20_000, expect.anything()));
});

it('a host that cannot be watched is no longer called safe to power off', async () => {
  const { fleet, request, replace } = setUp();
  const safe = {
    type: 'SafeToPowerOff',
    status: 'True',
    reason: 'HostEmpty',
    message: '',
    lastTransitionTime: '',
  } as const;
  const lost = new WatchLostError('pods: forbidden');
  await reportWatchLost(fleet.hostMaintenances, { ...request, status: { conditions: [safe] } }, lost);
  const stored = await replace.mock.results[0]!.value;
  expect(stored.status).toMatchObject({
    blockers: [{ reason: 'WatchLost', detail: 'pods: forbidden' }],
    conditions: [
      { type: 'SafeToPowerOff', status: 'Unknown' },
      { type: 'Blocked', status: 'True' },
    ],
  });

  await reportWatchLost(fleet.hostMaintenances, stored, lost);
  expect(replace).toHaveBeenCalledOnce();
});

import { pino } from 'pino';
import { afterEach, expect, it, vi } from 'vitest';
import { FINALIZER } from '../../api/ours/labels';
import { meta, node } from '../../core/testing/objects';
import * as backoff from '../../kube/backoff';
import type { Client } from '../../kube/client';
import { ApiError } from '../../kube/errors';
import { WatchLostError } from '../../kube/staleness';
import { lifetime, until } from '../../kube/testing/server';
import { ManagementCaches } from '../clusters/management';
import { Tenants } from '../clusters/tenants';
import { parseConfig } from '../runtime/config';
import { lead } from './leader';
import { Metrics } from '../telemetry/metrics';
import { reportWatchLost } from '../runtime/watch-lost';

afterEach(() => void vi.restoreAllMocks());

function setUp() {
  const replace = vi.fn(async (_, object) => JSON.parse(JSON.stringify(object)));
  const never = () => new Promise<never>(() => undefined);
  const pages = () => ({ [Symbol.asyncIterator]: () => ({ next: never }) });
  const client = { replace, pages, patch: never, create: async () => undefined } as unknown as Client;
  const config = parseConfig('');
  const management = new ManagementCaches(client, config);
  management.nodes.set(node('host-1'));
  const request = { metadata: meta('work', { finalizers: [FINALIZER] }), spec: { nodeName: 'host-1' } };
  management.hostMaintenances.set(request);
  const shared = { config, client, management, log: pino({ enabled: false }), metrics: new Metrics() };
  function startTerm() {
    const term = lifetime();
    const offSwitch = { isThrown: () => false, onChange: () => undefined };
    return { term, ended: lead({ ...shared, tenants: new Tenants(client), signal: term.signal }, offSwitch) };
  }
  return { management, request, replace, startTerm };
}

it("a leader's term ends only after its passes have, and leaves no listener behind", async () => {
  const { management, replace, startTerm } = setUp();
  const events: string[] = [];
  let answer = () => {};
  replace.mockImplementationOnce((_, object) => new Promise((resolve) => (answer = () => resolve(object))));
  const { term, ended } = startTerm();
  await until(() => expect(replace).toHaveBeenCalled());

  term.abort();
  setImmediate(() => (events.push('answered'), answer()));
  await ended.then(() => events.push('ended'));
  expect(events).toEqual(['answered', 'ended']);

  const looks = vi.spyOn(management.hostMaintenances, 'list');
  management.nodes.set(node('host-2'));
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
  const { management, request, replace } = setUp();
  const safe = {
    type: 'SafeToPowerOff',
    status: 'True',
    reason: 'HostEmpty',
    message: '',
    lastTransitionTime: '',
  } as const;
  const lost = new WatchLostError('pods: forbidden');
  await reportWatchLost(management.hostMaintenances, { ...request, status: { conditions: [safe] } }, lost);
  const stored = await replace.mock.results[0]!.value;
  expect(stored.status).toMatchObject({
    blockers: [{ reason: 'WatchLost', detail: 'pods: forbidden' }],
    conditions: [
      { type: 'SafeToPowerOff', status: 'Unknown' },
      { type: 'Blocked', status: 'True' },
    ],
  });

  await reportWatchLost(management.hostMaintenances, stored, lost);
  expect(replace).toHaveBeenCalledOnce();
});

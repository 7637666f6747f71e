import { pino } from 'pino';
import { afterEach, expect, it, vi } from 'vitest';
import { FINALIZER, HOST_LABEL } from '../../api/ours/labels';
import { meta, node } from '../../core/testing/objects';
import * as backoff from '../../kube/backoff';
import type { Client } from '../../kube/client';
import { ApiError } from '../../kube/errors';
import { lifetime, until } from '../../kube/testing/server';
import { ManagementCaches } from '../clusters/management';
import { openForDrains } from '../clusters/tenant-caches';
import { Tenants } from '../clusters/tenants';
import { parseConfig } from '../runtime/config';
import { lead } from './leader';
import { Metrics } from '../telemetry/metrics';

afterEach(() => void vi.restoreAllMocks());

function setUp() {
  const replace = vi.fn(async (_, object) => JSON.parse(JSON.stringify(object)));
  const never = () => new Promise<never>(() => undefined);
  const pages = () => ({ [Symbol.asyncIterator]: () => ({ next: never }) });
  const client = {
    replace,
    pages,
    patch: async () => Promise.reject(new ApiError(409, {})),
    create: async () => undefined,
  } as unknown as Client;
  const config = parseConfig('');
  const management = new ManagementCaches(client, config);
  management.nodes.set(node('host-1'));
  const request = {
    metadata: meta('work', { finalizers: [FINALIZER], labels: { [HOST_LABEL]: 'host-1' } }),
    spec: { nodeName: 'host-1' },
  };
  management.hostMaintenances.set(request);
  const shared = { config, client, management, log: pino({ enabled: false }), metrics: new Metrics() };
  function startTerm() {
    const term = lifetime();
    const offSwitch = { isThrown: () => false, onChange: () => undefined };
    return {
      term,
      ended: lead({ ...shared, tenants: new Tenants(client, openForDrains), signal: term.signal }, offSwitch),
    };
  }
  return { management, replace, startTerm };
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

  const looks = vi.spyOn(management.hostMaintenances, 'get');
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

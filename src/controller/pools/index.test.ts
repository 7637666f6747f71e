import { setMaxListeners } from 'node:events';
import { pino } from 'pino';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { conditionOf, keyOf } from '../../api/object';
import { FINALIZER, TENANT_LABEL } from '../../api/ours/labels';
import { NODE_POOL_KEY } from '../../api/upstream/hypershift';
import { MoveSite } from '../../core/pools/testing/move-site';
import * as objects from '../../core/pools/testing/objects';
import { findGuest } from '../../core/tenants/guest';
import { emptyTenant } from '../../core/testing/objects';
import * as backoff from '../../kube/backoff';
import { ApiError } from '../../kube/errors';
import { lifetime } from '../../kube/testing/server';
import { ManagementCaches } from '../clusters/management';
import { parseConfig } from '../runtime/config';
import { Metrics } from '../telemetry/metrics';
import { releasePools, runPools } from '.';

const { CONTROL_PLANE, meta, mergePatch } = objects;

beforeEach(() => {
  vi.useFakeTimers();
  // Fake timers do not reach node:timers/promises.
  vi.spyOn(backoff, 'pause').mockImplementation((ms) => new Promise((resolve) => setTimeout(resolve, ms)));
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const elapse = (ms) => vi.advanceTimersByTimeAsync(ms);

const KINDS = ['agents', 'agentclusters', 'agentmachines', 'clusterdeployments', 'agentclusterinstalls'];
const SERVERS = { bareMetal: { enabled: true, agentNamespaces: ['inventory'], providerImage: 'provider' } };
const OFF = { virtualMachines: { enabled: false } };

/** Leads over a server that has these objects, by plural. It takes every write, and its watches say nothing. */
async function lead(stored, pools = {}, refusals = {}, firstMs = 1000) {
  const requests: string[] = [];
  let version = 1;
  const ask = async (verb, { plural }) => {
    requests.push(`${verb} ${plural}`);
    await new Promise((resolve) => setTimeout(resolve, 1));
    if (refusals[`${verb} ${plural}`]) throw refusals[`${verb} ${plural}`];
    return stored[plural] ?? [];
  };
  const find = (list, ref) => list.find(({ metadata }) => keyOf(metadata) === keyOf(ref));
  const write = async (verb, kind, ref, change) => {
    const list = await ask(verb, kind);
    const changed = JSON.parse(JSON.stringify(change(find(list, ref))));
    changed.metadata.resourceVersion = String(++version);
    return list.splice(list.indexOf(find(list, ref)), 1, changed) && changed;
  };
  const client = {
    list: (kind) => ask('list', kind),
    find: async (kind, ref) => find(await ask('get', kind), ref),
    create: (kind) => ask('create', kind),
    delete: (kind) => ask('delete', kind),
    replace: (kind, object) => write('update', kind, object.metadata, () => object),
    patch: (kind, ref, patch) => write('patch', kind, ref, (object) => mergePatch(object, patch)),
    async *pages(kind) {
      yield { metadata: { resourceVersion: '1' }, items: [...(await ask('list', kind))] };
    },
    watch: (kind) => ask('watch', kind).then(() => new Promise(() => undefined)),
    request: async () => ({ resources: KINDS.map((name) => ({ name })) }),
    weigh: () => 0,
    checkRoom: () => undefined,
  };

  const cluster = emptyTenant();
  for (const node of stored.guests ?? []) cluster.nodes.set(node);
  cluster.nodes.client = { ...client, patch: (_, ref, patch) => client.patch({ plural: 'guests' }, ref, patch) };
  const tenants = {
    use: (_, __, wake) => (cluster.nodes.onChange(wake), { state: 'Connected', cluster }),
    keepOnly: () => undefined,
  };

  const { signal } = lifetime();
  setMaxListeners(0, signal);
  const config = parseConfig(JSON.stringify({ pools }));
  const management = new ManagementCaches(client, config);
  const context = {
    config,
    client,
    management,
    tenants,
    signal,
    log: pino({ enabled: false }),
    metrics: new Metrics(),
  };
  await Promise.all([management.start(signal), elapse(10)]);
  runPools(context);
  await elapse(firstMs);
  return { requests, context, cluster };
}

/** As the release before blockers stored it. */
const started = (pool, status = {}) => ({
  ...mergePatch(pool, { metadata: { finalizers: [FINALIZER] } }),
  status: { phase: 'Provisioning', agentNamespace: 'inventory', members: [], ...status },
});

const withServers = (pool = started(objects.serverPool())) => ({
  hostedclusters: [objects.tenant('KubeVirt')],
  clusters: [{ metadata: meta('shop-1', CONTROL_PLANE) }],
  hybridnodepools: [pool],
});

describe('a pool', () => {
  it.each([404, 409])("reports a %i of its provider's that lasts, with the server's answer", async (code) => {
    const stored = withServers();
    const refusals = { 'create serviceaccounts': new ApiError(code, { message: 'the answer' }) };
    await lead(stored, SERVERS, refusals);
    const pool = () => stored.hybridnodepools[0];
    expect(pool().status).toMatchObject({ phase: 'Provisioning', blockers: [{ reason: 'ProviderNotReady' }] });

    await elapse(30_000);
    expect(pool().status).toMatchObject({ blockers: [{ reason: 'ProviderFailed', detail: 'the answer' }] });
    expect(conditionOf(pool(), 'Blocked')).toMatchObject({ status: 'True', reason: 'ProviderFailed' });
    expect(conditionOf(pool(), 'ProviderReady')!.message).toMatch(/could not be set up: the answer$/);

    delete refusals['create serviceaccounts'];
    await elapse(30_000);
    expect(pool().status.blockers).toMatchObject([{ reason: 'ProviderNotReady' }]);
  });

  it('that a check blocks has it as a blocker, keeps its finalizer and creates nothing', async () => {
    const stored = withServers(objects.serverPool({ bareMetal: { agentNamespace: 'elsewhere' } }));
    const { requests } = await lead(stored, SERVERS);
    const [{ metadata, status }] = stored.hybridnodepools;
    expect(status).toMatchObject({
      phase: 'Blocked',
      blockers: [{ reason: 'NamespaceAllowed', detail: 'elsewhere', selfResolving: false }],
    });
    expect([metadata.finalizers, metadata.labels]).toEqual([[FINALIZER], { [TENANT_LABEL]: 'shop' }]);
    expect(requests.filter((one) => /^create (?!events|nodepoolreports)/.test(one))).toEqual([]);
  });

  it('that is deleted while a check blocks it loses its finalizer, and deletes nothing', async () => {
    const metadata = { finalizers: [FINALIZER], deletionTimestamp: '2026-03-01T12:00:00Z' };
    const blocked = objects.serverPool({ bareMetal: { agentNamespace: 'elsewhere' } });
    const stored = withServers(mergePatch(blocked, { metadata }));
    const { requests } = await lead(stored, SERVERS);
    expect(stored.hybridnodepools[0].metadata.finalizers).toEqual([]);
    expect(requests.filter((one) => one.startsWith('delete'))).toEqual([]);
  });

  it('whose write is refused is Degraded, and does not repeat an address from the answer', async () => {
    const stored = { hostedclusters: [objects.tenant('Agent')], hybridnodepools: [started(objects.vmPool())] };
    const chart = { virtualMachines: { namespaces: ['pool-vms'], agentNamespaces: ['inventory'] } };
    await lead(stored, chart, { 'create infraenvs': new ApiError(422, { message: 'bad http://ada:secret@proxy' }) });
    await elapse(30_000);
    const [pool] = stored.hybridnodepools;
    expect(pool.status.phase).toBe('Degraded');
    expect(pool.status.blockers[0]).toMatchObject({ reason: 'RequestFailed', detail: 'bad [address withheld]' });
    expect(conditionOf(pool, 'Ready')).toMatchObject({ status: 'False', reason: 'RequestFailed' });
    expect(JSON.stringify(pool)).not.toContain('secret@');
  });

  it('that is deleted keeps its finalizer while the server has a NodePool that the cache has not seen', async () => {
    const pool = mergePatch(started(objects.serverPool()), { metadata: { deletionTimestamp: '2026-03-01T12:00:00Z' } });
    const stored = { ...withServers(pool), nodepools: [] };
    await lead(stored, SERVERS, {}, 0);
    stored.nodepools = [objects.nodePool('servers', 'Agent')];
    await elapse(5000);
    expect(stored.hybridnodepools[0].metadata.finalizers).toEqual([FINALIZER]);
    stored.nodepools = [];
    await elapse(30_000);
    expect(stored.hybridnodepools[0].metadata.finalizers).toEqual([]);
  });
});

describe('a move', () => {
  /** Its target has grown, and nothing is cordoned yet. */
  function halfDone() {
    const site = new MoveSite({ sourceNodes: ['old-1', 'old-2'] });
    while (site.move.status?.phase !== 'Draining') for (const act of ['reconcile', 'scale', 'join']) site[act]();
    const pools = [site.source, site.target];
    const ownedBy = ({ metadata }) => ({ metadata: { annotations: { [NODE_POOL_KEY]: keyOf(metadata) } } });
    return {
      hostedclusters: [site.tenant],
      nodepools: pools.map(({ nodePool }) => nodePool),
      machines: pools.flatMap(({ nodePool, machines }) => machines.map((one) => mergePatch(one, ownedBy(nodePool)))),
      nodepoolmoves: [mergePatch(site.move, { metadata: { finalizers: [FINALIZER] } })],
      guests: site.nodes,
    };
  }

  it('whose cordon keeps being undone slows down, says why, and removes no node', async () => {
    const stored = halfDone();
    const { requests, cluster } = await lead(stored, {}, {}, 0);
    const uncordon = (node) => mergePatch(node, { spec: { unschedulable: null } });
    cluster.nodes.onChange((node) => node.spec.unschedulable && cluster.nodes.set(uncordon(node)));
    await elapse(30_000);

    expect(requests.filter((one) => one === 'patch guests').length).toBeLessThanOrEqual(26);
    expect(stored.nodepoolmoves[0].status.blockers).toMatchObject([
      { reason: 'RequestFailed', detail: 'something keeps undoing the change to Node old-1' },
    ]);
    expect(stored.nodepools[0].spec.replicas).toBe(3);
  });

  it('that is half done carries on', async () => {
    const stored = halfDone();
    await lead(stored);
    expect(stored.nodepools.map(({ spec }) => spec.replicas)).toEqual([2, 3]);
    expect(stored.nodepoolmoves[0].status.departures).toMatchObject([{ stage: 'Draining' }, { stage: 'Waiting' }]);
  });

  it('that finished before there were labels gets its label, and keeps its record', async () => {
    const site = new MoveSite();
    const status = JSON.parse(JSON.stringify(site.settle()));
    const stored = { nodepoolmoves: [mergePatch(site.move, { metadata: { finalizers: [FINALIZER] } })] };
    await lead(stored);
    const [move] = stored.nodepoolmoves;
    expect([move.status, move.metadata.labels, move.metadata.finalizers]).toEqual([
      status,
      { [TENANT_LABEL]: 'shop' },
      [],
    ]);
  });
});

describe('with mixed pools off', () => {
  const ofPools = (requests) =>
    requests.filter((one) => /hybrid|nodepool(move|report)|agent|infraenv/.test(one)).sort();

  it('nothing of them is watched or written, but that the stale reports go', async () => {
    const finished = { metadata: meta('done', 'clusters'), spec: {}, status: { finishedAt: '2026-03-01T12:00:00Z' } };
    const stored = { ...withServers(objects.serverPool({ dryRun: true })), nodepoolmoves: [finished] };
    const { requests, context } = await lead({ ...stored, nodepoolreports: [{ metadata: meta('shop') }] }, OFF);
    await releasePools(context, Date.now());
    await elapse(120_000);
    expect(ofPools(requests)).toEqual([
      'delete nodepoolreports',
      'list hybridnodepools',
      'list nodepoolmoves',
      'list nodepoolreports',
    ]);
    expect(() => context.management.hybridPools.checkHealth()).not.toThrow();
  });

  it('the VMs of a pool that exists are still guests, and the pool says that it is off', async () => {
    const members = [{ vm: { namespace: 'pool-vms', name: 'vm' }, agent: 'id', stage: 'Ready' }];
    const stored = {
      hostedclusters: [objects.tenant('Agent')],
      machines: [objects.machine('machine', 'agent://id', 'node')],
      hybridnodepools: [started(objects.vmPool(), { members })],
    };
    const { context } = await lead(stored, OFF);
    expect(findGuest(members[0].vm, context.management)?.nodeName).toBe('node');
    const [pool] = stored.hybridnodepools;
    expect(pool.status).toMatchObject({ phase: 'Degraded', members, blockers: [{ reason: 'ProviderEnabled' }] });
    expect(conditionOf(pool, 'Ready')!.reason).toBe('ProviderEnabled');
  });

  it.each([
    ['a move is unfinished', { nodepoolmoves: [new MoveSite().move] }, {}],
    ['the server does not say whether any exist', {}, { 'list nodepoolmoves': new ApiError(500, {}) }],
  ])('they are followed all the same if %s', async (_, stored, refusals) => {
    expect((await lead(stored, OFF, refusals)).requests).toContain('watch hybridnodepools');
  });
});

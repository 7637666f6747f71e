import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Node, Pod } from '../../api/upstream/kubernetes';
import { trimPod } from '../../controller/clusters/trim';
import { emptyManagement, meta, node, ownedBy, pod } from '../testing/objects';
import { findMisfits } from './misfits';
import { isPinned, refusalsOn } from './refusals';
import { requestsOf } from './resources';

const HOSTNAME = 'kubernetes.io/hostname';
const term = (app: string, topologyKey = HOSTNAME) => ({ topologyKey, labelSelector: { matchLabels: { app } } });
const required = (...terms: ReturnType<typeof term>[]) => ({ requiredDuringSchedulingIgnoredDuringExecution: terms });
const near = (app: string) => ({ affinity: { podAffinity: required(term(app)) } });
const apart = (app: string, key?: string) => ({ affinity: { podAntiAffinity: required(term(app, key)) } });
const spread = (app: string, more = {}) => ({
  topologySpreadConstraints: [{ ...term(app), maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', ...more }],
});

let serial = 0;
const replica = (app: string, on: string, spec = {}, memory = '1Gi') =>
  pod(`ns/${app}-${++serial}`, on, { labels: { app }, spec, memory });

function clusterOf(nodes: Node[], pods: Pod[]) {
  const cluster = emptyManagement();
  nodes.forEach((one) => cluster.nodes.set(one));
  pods.forEach((one) => cluster.pods.set(trimPod(one)));
  return cluster;
}

/** Why the pods on the first node would not fit on the others. */
function drain(nodes: Node[], pods: Pod[]) {
  const cluster = clusterOf(nodes, pods);
  return [...findMisfits(cluster.podsOn(nodes[0]!.metadata.name), nodes.slice(1), cluster).values()];
}

const [a, b, c] = ['a', 'b', 'c'].map((name) => node(name)) as [Node, Node, Node];

test('no more is placed than there is room for, and nothing is left out while all would fit on one host', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 32 }), { minLength: 1, maxLength: 8 });
  fc.assert(
    fc.property(sizes, sizes, (hostSizes, podSizes) => {
      const hosts = hostSizes.map((size, index) => node(`host-${index}`, { memory: `${size}Gi` }));
      const pods = podSizes.map((size, index) => pod(`ns/pod-${index}`, 'leaving', { memory: `${size}Gi` }));
      const misfits = findMisfits(pods, hosts, emptyManagement());

      const sum = (amounts: number[]) => amounts.reduce((a, b) => a + b, 0);
      expect(sum(podSizes.filter((_, index) => !misfits.has(pods[index]!)))).toBeLessThanOrEqual(sum(hostSizes));
      if (sum(podSizes) <= Math.max(...hostSizes)) expect(misfits.size).toBe(0);
    }),
  );
});

test('a misfit names the nearest host and what it lacks, counting what runs there', () => {
  const management = emptyManagement();
  management.pods.set(pod('ns/tenant', 'big', { memory: '10Gi' }));
  management.pods.set(pod('ns/done', 'big', { memory: '10Gi', phase: 'Succeeded' }));
  const tainted = node('tainted', { taints: [{ key: 'gpu', effect: 'NoSchedule' }] });
  const vm = pod('ns/vm', 'leaving', { memory: '8Gi' });

  const hosts = [tainted, node('small', { memory: '2Gi' }), node('big', { memory: '16Gi' })];
  expect(findMisfits([vm], hosts, management).get(vm)).toBe('big: memory 2Gi');
  expect([...findMisfits([vm], [tainted], management)]).toEqual([[vm, 'taints']]);
  expect([...findMisfits([vm], [node('leaving')], management)]).toEqual([[vm, undefined]]);
});

test('sidecars add to a request, and other init containers only raise it', () => {
  const container = (memory: string, restartPolicy?: string) => ({
    name: 'c',
    restartPolicy,
    resources: { requests: { memory } },
  });
  const requested = (...initContainers: ReturnType<typeof container>[]) =>
    requestsOf(pod('ns/p', 'n', { memory: '4', spec: { initContainers } })).memory;
  expect([requested(container('3')), requested(container('9')), requested(container('3', 'Always'))]).toEqual([
    4, 9, 7,
  ]);
  expect(requested(container('3', 'Always'), container('9'))).toBe(12);
  expect(requested(container('9'), container('3', 'Always'))).toBe(9);
});

test('a selector, a local volume or a device pins a VM; a cordon elsewhere does not', () => {
  const management = emptyManagement();
  management.nodes.set(node('here'));
  management.nodes.set(node('there', { unschedulable: true }));
  const onlyHere = {
    nodeSelectorTerms: [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: ['here'] }] }],
  };
  management.volumes.set({ metadata: meta('disk'), spec: { nodeAffinity: { required: onlyHere } } });
  management.claims.set({ metadata: meta('ns/root'), spec: { volumeName: 'disk' } });

  const specs = [
    {},
    { nodeSelector: { 'kubernetes.io/hostname': 'here' } },
    { volumes: [{ name: 'root', persistentVolumeClaim: { claimName: 'root' } }] },
    { containers: [{ name: 'compute', resources: { requests: { 'nvidia.com/gpu': '1' } } }] },
  ];
  expect(specs.map((spec) => isPinned(pod('ns/vm', 'here', { spec }), management))).toEqual([false, true, true, true]);
});

test('an empty node refuses for every reason at once, and names what it objects to', () => {
  const spec = { nodeSelector: { disk: 'ssd' }, ...near('cache') };
  const small = node('b', { memory: '1Gi', taints: [{ key: 'gpu', effect: 'NoSchedule' }] });
  const cluster = clusterOf([a, small], [replica('web', 'a', {}, '64Gi')]);
  expect(refusalsOn(replica('db', 'c', spec, '2Gi'), small, cluster)).toEqual([
    { rule: 'node selector or affinity' },
    { rule: 'taints', detail: 'gpu' },
    { rule: 'resources', detail: 'memory' },
  ]);
  expect(refusalsOn(replica('db', 'c'), a, cluster)).toEqual([]);
});

test('the emptied node holds a spread down, unless the spread honours taints', () => {
  const nine = (more = {}) => [...'aaabbbccc'].map((on) => replica('web', on, spread('web', more)));
  expect(drain([a, b, c], nine())).toEqual(Array(3).fill('topology spread'));
  expect(drain([a, b, c], nine({ nodeTaintsPolicy: 'Honor' }))).toEqual([]);
  expect(drain([a, b, c], nine({ whenUnsatisfiable: 'ScheduleAnyway' }))).toEqual([]);
});

test("a spread's matchLabelKeys count in a cluster whose API server does not merge them", () => {
  const spec = spread('web', { matchLabelKeys: ['hash'] });
  const of = (hash: string, on: string) => pod(`ns/web-${on}`, on, { labels: { app: 'web', hash }, spec });
  expect(drain([a, b], [of('new', 'a'), of('old', 'b')])).toEqual([]);
  expect(drain([a, b], [of('new', 'a'), of('new', 'b')])).toEqual(['topology spread']);
});

test('a pod is not in the way of its own replacement, even when the caller has altered it', () => {
  const nodes = ['a', 'b'].map((name) => node(name, { labels: { zone: 'one' } }));
  const db = replica('db', 'a', apart('db', 'zone'));
  expect(findMisfits([{ ...db }], nodes, clusterOf(nodes, [db])).size).toBe(0);
});

test('a closed candidate counts as open, but for the taints that it would keep', () => {
  const closed = (...keys: string[]) =>
    node('b', { ready: 'Unknown', unschedulable: true, taints: keys.map((key) => ({ key, effect: 'NoSchedule' })) });
  const passing = ['unschedulable', 'not-ready', 'unreachable'].map((name) => `node.kubernetes.io/${name}`);
  expect(drain([a, closed(...passing)], [replica('web', 'a')])).toEqual([]);
  expect(drain([a, closed(...passing, 'gpu')], [replica('web', 'a')])).toEqual(['taints']);
});

test('a pod follows the one that it must be near, whichever leaves first', () => {
  expect(drain([a, b, c], [replica('web', 'a', near('cache')), replica('cache', 'a')])).toEqual([]);
  expect(drain([a, b, c], [replica('web', 'a', near('web')), replica('web', 'a', near('web'))])).toEqual([]);
  expect(drain([a, b, c], [replica('web', 'a', near('cache'))])).toEqual(['pod affinity']);
});

test('a pod that could go anywhere leaves the only place of another', () => {
  const small = ['b', 'c'].map((name) => node(name, { memory: '1Gi' }));
  const choosy = replica('db', 'a', { nodeSelector: { [HOSTNAME]: 'b' } });
  expect(drain([a, ...small], [replica('web', 'a'), choosy])).toEqual([]);
});

test('a pod takes the place of lower ones, whether they were there or have just come', () => {
  const small = node('b', { memory: '1Gi' });
  const urgent = (more = {}) => replica('db', 'a', { priority: 10, ...more });
  expect(drain([a, small], [urgent(), replica('web', 'b')])).toEqual([]);
  expect(drain([a, small], [urgent({ preemptionPolicy: 'Never' }), replica('web', 'b')])).toEqual(['b: memory 1Gi']);
  const pods = [replica('web', 'a'), urgent()];
  expect([...findMisfits(pods, [small], clusterOf([a, small], pods))]).toEqual([[pods[0], 'b: memory 1Gi']]);
});

test('a VM frees its room on an open host only if it can leave', () => {
  const hosts = [node('a', { memory: '2Gi' }), node('b', { memory: '2Gi' })];
  const vms = [replica('vm', 'a', {}, '2Gi'), replica('vm', 'b', {}, '2Gi')];
  expect(findMisfits(vms, hosts, clusterOf(hosts, vms)).size).toBe(2);
  const spare = node('c', { memory: '2Gi', labels: { spare: 'yes' } });
  const choosy = [vms[0]!, { ...vms[1]!, spec: { ...vms[1]!.spec, nodeSelector: { [HOSTNAME]: 'a' } } }];
  expect(findMisfits(choosy, [...hosts, spare], clusterOf([...hosts, spare], vms)).size).toBe(0);
});

test('what cannot be known, or passes by itself, makes no misfit', () => {
  const small = node('b', { memory: '1Gi' });
  const unknown = [
    { schedulerName: 'batch', ...near('nothing') },
    { resourceClaims: [{ name: 'gpu', resourceClaimName: 'gpu' }] },
    { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'missing' } }] },
  ];
  for (const spec of unknown) expect(drain([a, small], [replica('web', 'a', spec)])).toEqual([]);
  expect(drain([a], [replica('web', 'a', unknown[0])])).toEqual([undefined]);
  const terminating = pod('ns/old', 'b', { deletionTimestamp: '2026-01-01T00:00:00Z' });
  expect(drain([a, small], [replica('web', 'a'), terminating])).toEqual([]);
});

test('an ephemeral volume does not tie the replacement to the old node', () => {
  const web = replica('web', 'a', { volumes: [{ name: 'scratch', ephemeral: {} }] });
  const cluster = clusterOf([a, b], [web]);
  const onlyA = { nodeSelectorTerms: [{ matchExpressions: [{ key: HOSTNAME, operator: 'In', values: ['a'] }] }] };
  cluster.volumes.set({ metadata: meta('disk'), spec: { nodeAffinity: { required: onlyA } } });
  cluster.claims.set({ metadata: meta(`ns/${web.metadata.name}-scratch`), spec: { volumeName: 'disk' } });
  expect([isPinned(web, cluster), findMisfits([web], [b], cluster).size]).toEqual([false, 0]);
});

test('a node name ties a pod if a template gave it', () => {
  const managedFields = [{ manager: 'creator', fieldsV1: { 'f:spec': { 'f:nodeName': {} } } }];
  const of = (kind: string) => pod('ns/web', 'a', { managedFields, ownerReferences: ownedBy(kind, 'web') });
  expect(drain([a, b], [of('ReplicaSet')])).toEqual(['fixed node name']);
  expect(drain([a, b], [of('VirtualMachineInstance')])).toEqual([]);
});

test('replicas that keep apart fill exactly the nodes that have none', () => {
  fc.assert(
    fc.property(fc.array(fc.boolean(), { minLength: 1, maxLength: 8 }), fc.nat(8), (taken, leaving) => {
      const nodes = taken.map((_, index) => node(`n${index}`));
      const staying = nodes.filter((_, index) => taken[index]).map(({ metadata }) => metadata.name);
      const pods = [...staying, ...Array(leaving).fill('a')].map((on) => replica('db', on, apart('db')));
      const misfits = Math.max(0, leaving - (nodes.length - staying.length));
      expect(drain([a, ...nodes], pods)).toEqual(Array(misfits).fill('pod anti-affinity'));
    }),
  );
});

test('pods fit whenever a scheduler that takes the emptiest node would place them all', () => {
  const sizes = (max: number) => fc.array(fc.integer({ min: 1, max }), { minLength: 2, maxLength: 6 });
  fc.assert(
    fc.property(sizes(16), sizes(10), (hostSizes, podSizes) => {
      const free = [...hostSizes];
      fc.pre(podSizes.every((size) => (free[free.indexOf(Math.max(...free))]! -= size) >= 0));
      const hosts = hostSizes.map((size, index) => node(`host-${index}`, { memory: `${size}Gi` }));
      const pods = podSizes.map((size) => replica('web', 'a', {}, `${size}Gi`));
      expect(drain([a, ...hosts], pods)).toEqual([]);
    }),
    { numRuns: 1000 },
  );
});

test('the last pod gets no room at the cost of an earlier one', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 2, maxLength: 6 });
  fc.assert(
    fc.property(sizes, sizes, (hostSizes, podSizes) => {
      const hosts = hostSizes.map((size, index) => node(`host-${index}`, { memory: `${size}Gi` }));
      const pods = podSizes.map((size) => replica('vm', 'a', {}, `${size}Gi`));
      const misfits = findMisfits(pods, hosts, emptyManagement());
      expect(misfits.has(pods[0]!)).toBe(podSizes[0]! > Math.max(...hostSizes));
    }),
  );
});

test.each([
  ['no rules', () => ({}), 11],
  ['a spread', (app: string) => spread(app, { nodeTaintsPolicy: 'Honor' }), 30],
  ['anti-affinity', (app: string) => apart(app), 30],
])('a full guest is planned within a pass, among 20,000 pods with %s', (_, rulesOf, leftOver) => {
  const nodes = Array.from({ length: 200 }, (_, index) => node(`n${index}`, { memory: '101Gi' }));
  const pods = Array.from({ length: 20_000 }, (_, index) => {
    const app = `app-${Math.floor(index / 20)}`;
    return pod(`ns-${Math.floor(index / 2000)}/pod-${index}`, `n${index % 200}`, {
      labels: { app },
      spec: rulesOf(app),
    });
  });
  const cluster = clusterOf(nodes, pods);
  const before = process.cpuUsage();
  const misfits = findMisfits(cluster.podsOn('n0'), nodes.slice(1, 90), cluster);
  expect(process.cpuUsage(before).user / 1000).toBeLessThan(3000);
  expect(misfits.size).toBe(leftOver);
});

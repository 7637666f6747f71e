import { beforeEach, describe, expect, it, vi } from 'vitest';
import type { Pod } from '../../src/api/upstream/kubernetes';
import type { KubeObject } from '../../src/api/object';
import { Store } from '../../src/kube/store';
import { containerIdOf } from './kubelet/pod-state';
import { type Outage, OutageWitness } from './outages';

let revision: number;
let outages: Outage[];
let pods: Store<Pod>;
let deployments: Store<KubeObject>;
let replicaSets: Store<KubeObject>;
let witness: OutageWitness;
let setBoot: (boot: string | undefined) => void;

const object = (name: string, metadata: object) => ({
  metadata: { namespace: 'shop', name, uid: name, resourceVersion: String(++revision), ...metadata },
});

const workload = (spec = {}, metadata = {}) =>
  ({
    ...object('cart', metadata),
    spec: { replicas: 1, selector: { matchLabels: { app: 'cart' } }, ...spec },
  }) as never;

const pod = (name: string, { ready = 'True', boot = 'first', ...metadata }: Record<string, unknown> = {}) =>
  ({
    ...object(name, { labels: { app: 'cart' }, ...metadata }),
    spec: { nodeName: 'guest' },
    status: {
      conditions: [{ type: 'Ready', status: ready }],
      containerStatuses: [{ containerID: containerIdOf(boot as string) }],
    },
  }) as never;

const TERMINATING = { deletionTimestamp: '2027-01-09T08:00:00Z' };
const lengths = () => outages.map(({ seconds }) => seconds);

beforeEach(() => {
  vi.useFakeTimers({ now: Date.parse('2027-01-09T08:00:00Z') });
  [revision, outages, pods, deployments, replicaSets] = [0, [], new Store(), new Store(), new Store()];
  let boot: string | undefined = 'first';
  const listeners: ((node: string) => void)[] = [];
  setBoot = (next) => {
    boot = next;
    listeners.forEach((listener) => listener('guest'));
  };
  deployments.set(workload());
  pods.set(pod('old'));
  witness = new OutageWitness((all) => (outages = structuredClone(all)));
  witness.watch({
    tenant: 'tenant-a',
    pods,
    workloads: new Map(Object.entries({ Deployment: deployments, ReplicaSet: replicaSets })),
    bootOf: () => boot,
    onPowerChange: (listener) => listeners.push(listener),
  });
  return () => vi.useRealTimers();
});

describe('an outage', () => {
  it('shows from the moment that the last Ready pod is terminating, and ends with the next Ready one', () => {
    const spell = { tenant: 'tenant-a', namespace: 'shop', kind: 'Deployment', name: 'cart' };
    pods.set(pod('old', TERMINATING));
    pods.set(pod('new', { ready: 'False' }));
    pods.set(pod('stranger', { labels: { app: 'web' } }));
    pods.set(pod('namesake', { namespace: 'other' }));
    expect(outages).toEqual([{ ...spell, from: '2027-01-09T08:00:00.000Z', until: null, seconds: null }]);

    vi.advanceTimersByTime(1500);
    pods.set(pod('new'));
    expect(outages).toMatchObject([{ ...spell, until: '2027-01-09T08:00:01.500Z', seconds: 1.5 }]);
  });

  it.each([
    ['is removed at once', () => pods.delete(pod('old'))],
    ['stops being Ready', () => pods.set(pod('old', { ready: 'False' }))],
    ['loses the label that selects it', () => pods.set(pod('old', { labels: {} }))],
  ])('begins when the pod %s', (_what, change) => {
    change();
    expect(lengths()).toEqual([null]);
  });

  it('lasts from a power cut until the pod has started again, although the API says Ready throughout', () => {
    setBoot(undefined);
    vi.advanceTimersByTime(1000);
    setBoot('second');
    vi.advanceTimersByTime(1000);
    pods.set(pod('old', { boot: 'second' }));
    expect(lengths()).toEqual([2]);
  });

  it('ends, and stays on record, when the workload is deleted meanwhile', () => {
    pods.delete(pod('old'));
    vi.advanceTimersByTime(3000);
    deployments.delete(workload());
    expect(lengths()).toEqual([3]);
  });

  it("is a ReplicaSet's only if no Deployment has that", () => {
    const ownerReferences = [{ kind: 'Deployment', controller: true }];
    replicaSets.set(workload({}, { name: 'owned', uid: 'owned', ownerReferences }));
    replicaSets.set(workload({}, { name: 'bare', uid: 'bare' }));
    pods.delete(pod('old'));
    expect(outages.map(({ kind, name }) => `${kind} ${name}`)).toEqual(['Deployment cart', 'ReplicaSet bare']);
  });

  it.each([
    ['In', ['cart'], 1],
    ['In', ['web'], 0],
    ['NotIn', ['cart'], 0],
    ['NotIn', ['web'], 1],
    ['Exists', undefined, 1],
    ['DoesNotExist', undefined, 0],
  ])('follows a selector with %s %j', (operator, values, count) => {
    replicaSets.set(workload({ selector: { matchExpressions: [{ key: 'app', operator, values }] } }, { uid: 'bare' }));
    pods.delete(pod('old'));
    expect(outages.filter(({ kind }) => kind === 'ReplicaSet')).toHaveLength(count);
  });

  it('is forgotten at a reset, which misses no later one', () => {
    pods.delete(pod('old'));
    pods.set(pod('new'));
    witness.forget();
    expect(outages).toEqual([]);
    pods.delete(pod('new'));
    expect(lengths()).toEqual([null]);
  });
});

describe('it is no outage', () => {
  it('when the replacement was Ready first', () => {
    pods.set(pod('new'));
    pods.set(pod('old', TERMINATING));
    expect(outages).toEqual([]);
  });

  it.each([
    ['scaled to zero', { replicas: 0 }, {}, 'set'],
    ['being deleted', {}, TERMINATING, 'set'],
    ['deleted', {}, {}, 'delete'],
  ] as const)('when the workload is %s, even if its pod is seen to go first', (_what, spec, metadata, change) => {
    const late = workload(spec, metadata);
    pods.set(pod('old', TERMINATING));
    deployments[change](late);
    expect(outages).toEqual([]);
  });

  it('while a workload that was scaled to zero starts again', () => {
    deployments.set(workload({ replicas: 0 }));
    pods.delete(pod('old'));
    deployments.set(workload());
    pods.set(pod('new', { ready: 'False' }));
    expect(outages).toEqual([]);
  });
});

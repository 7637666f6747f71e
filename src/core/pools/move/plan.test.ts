import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ENDED_BY_ANNOTATION } from '../../../api/ours/labels';
import { POOL_UID_LABEL } from '../../../api/ours/pools';
import { toTimestamp } from '../../objects/units';
import { MoveSite, pod } from '../testing/move-site';
import { agent, meta, serverPool } from '../testing/objects';

const reasons = ({ blockers }) => blockers.map(({ reason }) => reason);
const deleting = ({ machines }) => machines.filter(({ metadata }) => metadata.deletionTimestamp);
const leftovers = (site) =>
  [site.source.nodePool, site.target.nodePool, ...site.machines, ...site.nodes].flatMap(({ metadata, spec }) => [
    ...Object.keys(metadata.annotations ?? {}),
    ...(spec.unschedulable ? ['cordon'] : []),
  ]);

test('in any order of events, crashes, pauses and cancellation, nodes leave singly, after growth, leaving no mark', () => {
  const acts = [
    ...Array(8).fill('reconcile'),
    'crash',
    'crashBeforeSteps',
    'scale',
    'scale',
    'join',
    'remove',
    'pause',
  ];
  const script = fc.array(fc.constantFrom(...acts), { maxLength: 90, size: 'max' });
  fc.assert(
    fc.property(script, fc.boolean(), fc.boolean(), (events, cancel, autoscaled) => {
      const site = new MoveSite({}, autoscaled ? { autoScaling: { min: 2, max: 5 } } : {});
      for (const act of events) {
        if (act === 'pause') site.move.spec.paused = !site.move.spec.paused;
        else site[act]();
        expect(deleting(site.source).length).toBeLessThanOrEqual(1);
        if (deleting(site.source).length > 0)
          expect(site.target.machines.filter(({ status }) => status.nodeRef)).toHaveLength(3);
      }
      site.move.spec.paused = false;
      if (cancel) site.move.metadata.deletionTimestamp = '2026-03-01T12:00:00Z';
      const { phase, departures = [] } = site.settle();

      const chosen = departures.map(({ machine }) => machine);
      expect(chosen).toEqual(expect.arrayContaining(site.removed.filter((name) => name.startsWith('old'))));
      expect(leftovers(site)).toEqual([]);
      expect(site.source.nodePool.spec.autoScaling?.max).toBe(autoscaled ? 5 : undefined);
      if (cancel) expect(['Cancelled', 'Succeeded']).toContain(phase);
      else expect([phase, site.source.machines.length, site.target.machines.length]).toEqual(['Succeeded', 1, 3]);
    }),
    { numRuns: 100 },
  );
});

test('an ending that is cut short anywhere leaves no mark, and removes no node that had joined before it', () => {
  const script = (...acts) => fc.array(fc.constantFrom(...acts), { maxLength: 25, size: 'max' });
  const before = script('reconcile', 'reconcile', 'reconcile', 'scale', 'join');
  const after = script('reconcile', 'crash', 'crash', 'scale', 'join');
  const cutShort = [
    ['reconcile', 'reconcile', 'scale'],
    ['reconcile', 'crash', 'join'],
  ];
  fc.assert(
    fc.property(before, after, (first, then) => {
      const site = new MoveSite();
      const play = (act) => site[act]();
      first.forEach(play);
      const joined = site.nodes.map(({ metadata }) => metadata.name).filter((name) => name.startsWith('new'));
      site.move.metadata.deletionTimestamp = '2026-03-01T12:00:00Z';
      then.forEach(play);
      // Cluster API's drain may outlast the move by hours.
      expect(site.settle(['reconcile', 'scale']).phase).toBe('Cancelled');
      expect(leftovers(site).filter((mark) => mark !== 'cordon')).toEqual([]);
      expect(deleting(site.target).filter(({ metadata }) => joined.includes(metadata.name))).toEqual([]);
    }),
    { numRuns: 200, examples: [cutShort] },
  );
});

test('a node that is being drained keeps its cordon although its NodePool has gone', () => {
  const site = new MoveSite();
  site.settle(['reconcile', 'scale', 'join']);
  const [leaving] = deleting(site.source);
  const snapshot = site.snapshot.bind(site);
  site.snapshot = () => ({ ...snapshot(), source: undefined });
  expect(site.settle(['reconcile']).outcome).toBe('PoolDeleted');
  expect(site.nodes.filter(({ spec }) => spec.unschedulable).map(({ metadata }) => metadata.name)).toEqual([
    leaving.metadata.name,
  ]);
});

test('an ended move gives back what it holds, and stays as a record of who ended it', () => {
  const site = new MoveSite({}, { autoScaling: { min: 2, max: 5 } });
  site.settle(['reconcile', 'scale', 'join']);
  site.move.spec.ended = true;
  site.move.metadata.annotations = { [ENDED_BY_ANNOTATION]: 'ada' };
  const endedAt = toTimestamp(site.now);
  site.reconcile();
  site.now += 60_000;
  expect(site.settle()).toMatchObject({ phase: 'Cancelled', outcome: 'RequestEnded', endedBy: 'ada', endedAt });
  expect([site.removed, leftovers(site)]).toEqual([['old-1'], []]);
});

test('autoscaling returns with bounds that keep the result', () => {
  const site = new MoveSite({}, { autoScaling: { min: 3, max: 5 } }, { autoScaling: { min: 1, max: 2 } });
  site.settle();
  expect(site.source.nodePool.spec).toMatchObject({ autoScaling: { min: 1, max: 5 } });
  expect(site.target.nodePool.spec).toMatchObject({ autoScaling: { min: 1, max: 3 } });
  expect(site.source.nodePool.spec).not.toHaveProperty('replicas');
});

test('a target that never comes up is shrunk again, and the source is never written', () => {
  const autoScaling = { min: 1, max: 5 };
  const site = new MoveSite({}, { autoScaling }, { autoScaling });
  const before = structuredClone([site.source, site.nodes]);
  const withoutJoining = ['reconcile', 'scale', 'remove'];
  expect(reasons(site.settle(withoutJoining))).toEqual(['TargetNotReady']);
  site.now += 3_600_000;
  expect(site.settle(withoutJoining)).toMatchObject({ phase: 'Failed', outcome: 'TargetTimedOut' });
  expect([site.source, site.nodes]).toEqual(before);
  expect(site.target.machines.map(({ metadata }) => metadata.name)).toEqual(['new-4']);
  expect(site.target.nodePool.spec.autoScaling).toEqual(autoScaling);
});

test('a pause does not count against the timeout', () => {
  const site = new MoveSite();
  const after = (minutes, paused) => {
    site.now += minutes * 60_000;
    site.move.spec.paused = paused;
    return site.settle(['reconcile', 'scale', 'remove']).phase;
  };
  const phases = [after(0, false), after(40, true), after(600, false), after(19, false), after(1, false)];
  expect(phases).toEqual(['Growing', 'Growing', 'Growing', 'Growing', 'Failed']);
});

test('a cordoned node of the target counts as Ready, is named, and never times the move out', () => {
  const site = new MoveSite();
  site.nodes[3].spec.unschedulable = true;
  site.settle();
  site.now += 7_200_000;
  expect(site.settle()).toMatchObject({
    phase: 'Growing',
    target: { ready: 3, wanted: 3 },
    blockers: [{ reason: 'TargetCordoned', object: { name: 'new-4' }, selfResolving: false }],
  });
  site.nodes[3].spec.unschedulable = false;
  expect(site.settle().phase).toBe('Succeeded');
});

test.each([
  [2, 'AutoscalingSuspended', { min: 1, max: 5 }],
  [3, 'AutoscalingEnds', undefined],
])('moving %i of three autoscaled nodes warns %s, which comes true', (nodes, reason, autoScaling) => {
  const site = new MoveSite({ nodes }, { autoScaling: { min: 1, max: 5 } });
  expect(site.settle().warnings.map((warning) => warning.reason)).toEqual([reason]);
  expect(site.source.nodePool.spec.autoScaling).toEqual(autoScaling);
});

test('a move off the pod network warns of it', () => {
  const platform = { type: 'KubeVirt', kubevirt: { attachDefaultNetwork: false } };
  expect(new MoveSite({ dryRun: true }, {}, { platform }).settle().warnings).toMatchObject([
    { reason: 'NetworksDiffer' },
  ]);
});

test("it waits while a guest's maintenance has the tenant's slot", () => {
  const site = new MoveSite();
  const status = { phase: 'Draining', prior: {}, guestNode: 'old-3', tenant: { namespace: 'clusters', name: 'shop' } };
  site.maintenances = [{ metadata: meta('reboot'), spec: {}, status }];
  expect(reasons(site.settle())).toEqual(['TenantBudgetFull']);
  expect(site.removed).toEqual([]);
  site.maintenances = [];
  expect(site.settle().phase).toBe('Succeeded');
});

test.each([
  [false, 'Draining'],
  [true, 'Succeeded'],
])('with allowStrandedPods %s, a replacement that fits nowhere leaves the move %s', (allowStrandedPods, phase) => {
  const site = new MoveSite({ nodes: 1, sourceNodes: ['old-1'], allowStrandedPods });
  site.pods = [pod('web', 'old-1')];
  site.settle(['reconcile', 'scale', 'join']);
  const replacement = pod('web', undefined);
  replacement.metadata.creationTimestamp = site.move.status.startedAt;
  site.pods = [{ ...replacement, status: { phase: 'Pending' } }];
  expect(site.settle().phase).toBe(phase);
});

test('it does not fight someone who scales the source back', () => {
  const site = new MoveSite();
  site.settle(['reconcile', 'scale']);
  site.join();
  site.settle(['reconcile']);
  site.source.nodePool.spec.replicas = 3;
  expect(reasons(site.settle())).toEqual(['PoolChanged']);
  expect(site.source.nodePool.spec.replicas).toBe(3);
});

test.each([
  [{ nodes: 4 }, 'NotEnoughNodes'],
  [{ sourceNodes: ['new-4'] }, 'NodeNotInPool'],
  [{ paused: true }, 'Paused'],
])('%j changes nothing: %s', (spec, reason) => {
  const site = new MoveSite(spec);
  expect(reasons(site.settle())).toContain(reason);
  expect([site.move.status.phase, site.machines.length, leftovers(site)]).toEqual(['Pending', 4, []]);
});

describe('from VMs to tainted servers', () => {
  function toServers(spec) {
    const site = new MoveSite({ dryRun: true, nodes: 1, sourceNodes: ['old-1'], ...spec });
    site.target.namesake = serverPool();
    site.target.nodePool.metadata.labels = { [POOL_UID_LABEL]: site.target.namesake.metadata.uid };
    Object.assign(site.target.nodePool.spec, {
      replicas: 0,
      platform: { type: 'Agent' },
      taints: [{ key: 'metal', effect: 'NoSchedule' }],
    });
    site.target.machines = [];
    site.nodes.pop();
    site.freeServers = [agent('server')];
    return site;
  }

  test('each pod that cannot follow is listed with its obstacle, and only stranded ones block', () => {
    const site = toServers();
    const here = {
      nodeSelectorTerms: [{ matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: ['old-1'] }] }],
    };
    site.volumes = [
      { metadata: meta('disk'), spec: { nodeAffinity: { required: here } } },
      { metadata: meta('csi'), spec: { csi: { driver: 'csi.kubevirt.io' } } },
    ];
    const tolerant = { tolerations: [{ key: 'metal', operator: 'Exists' }] };
    const using = (claimName) => ({ ...tolerant, volumes: [{ persistentVolumeClaim: { claimName } }] });
    site.pods = [
      pod('free', 'old-1', tolerant, { cpu: '500m' }),
      pod('plain', 'old-1'),
      pod('trainer', 'old-1', tolerant, { 'nvidia.com/gpu': '1' }),
      pod('picky', 'old-1', { ...tolerant, nodeSelector: { zone: 'a' } }),
      pod('local', 'old-1', using('disk')),
      pod('db', 'old-1', using('csi')),
    ];
    const status = site.settle();
    expect(status.cannotFollow.map(({ name, obstacle, stranded }) => [name, obstacle, stranded])).toEqual([
      ['local', 'LocalVolume', true],
      ['picky', 'NodeSelector', true],
      ['trainer', 'Gpu', true],
      ['db', 'KubeVirtVolume', false],
      ['plain', 'Taint', false],
    ]);
    expect(status.blockers.map(({ object }) => object.name)).toEqual(['local', 'picky', 'trainer']);
    expect(status.capacity).toEqual({
      removed: { cpu: 2, memory: 8 * 2 ** 30, gpus: 0 },
      requested: { cpu: 0.5, memory: 0, gpus: 1 },
      added: { cpu: 16, memory: 64 * 2 ** 30, gpus: 0 },
      matchingAddNodes: 1,
    });
  });

  test.each([
    [1, 'It would take any 1 of these servers: rack-2, rack-10.'],
    [2, 'It would take these servers: rack-2, rack-10.'],
  ])('a dry run that adds %i names the servers', (addNodes, sentence) => {
    const site = toServers({ addNodes });
    site.freeServers = [agent('rack-10'), agent('rack-2')];
    expect(site.settle()).toMatchObject({
      servers: { needed: addNodes, free: 2, names: ['rack-2', 'rack-10'] },
      message: expect.stringContaining(sentence),
    });
  });

  test('the last VM stays for the routers', () => {
    expect(reasons(toServers({ nodes: 3 }).settle())).toEqual(['LastVirtualMachine']);
  });
});

import { describe, expect, test } from 'vitest';
import { POOL_UID_LABEL } from '../../../api/ours/pools';
import { MoveSite, pod } from '../testing/move-site';
import { LEAVING, reasons, replicas, UNTIL_DRAINING } from '../testing/move-workloads';
import { agent, meta, NOW, serverPool } from '../testing/objects';
import { planMove } from './plan';

describe("a preview's status line", () => {
  const preview = (spec = {}, source = {}) => new MoveSite({ ...LEAVING, dryRun: true, ...spec }, source);

  test('is an all-clear only when nothing is known against the move', () => {
    expect(preview().settle().message).toBe('Nothing is in the way.');
  });

  test('gives the capacity that is lost', () => {
    expect(preview({ addNodes: 0 }).settle().message).toMatch(/^Warning: .*cpu 0 for 4, memory 0 for 16Gi/);
  });

  test('says that too few servers are free', () => {
    const site = preview();
    site.target.namesake = serverPool();
    site.target.nodePool.metadata.labels = { [POOL_UID_LABEL]: site.target.namesake.metadata.uid };
    site.target.nodePool.spec.platform = { type: 'Agent' };
    site.freeServers = [agent('server')];
    expect(site.settle().message).toMatch(/^Warning: Too few servers are free for clusters\/new: 1\/2/);
  });

  test('names every kind of loss, however many pods there are of each, and every blocker', () => {
    const site = preview({ paused: true, sourceNodes: ['old-1', 'absent'] }, { nodeDrainTimeout: '30m' });
    site.jobs = [{ metadata: meta('last-try', 'shop'), spec: { backoffLimit: 0 } }];
    for (let index = 0; index < 8; index++) {
      const slow = { terminationGracePeriodSeconds: 36_000, volumes: [{ emptyDir: {} }] };
      const [bare, job] = [pod(`bare-${index}`, 'old-1'), pod(`job-${index}`, 'old-1', { restartPolicy: 'Never' })];
      bare.metadata.ownerReferences = [];
      Object.assign(job.metadata.ownerReferences[0], { kind: 'Job', name: index ? `job-${index}` : 'last-try' });
      site.pods.push(bare, job, pod(`slow-${index}`, 'old-1', slow));
    }
    const { message } = site.settle();
    expect(message).toMatch(/no node named absent\. More blockers: Paused\. Warning: .* grace period of 10h/);
    for (const reason of [
      'JobWillFail',
      'JobInterrupted',
      'UnmanagedPod',
      'EmptyDirData',
      'SingleReplica',
      'DrainTimeout',
    ])
      expect(message).toMatch(new RegExp(` ${reason}[,.]`));
  });

  test('takes a nodeDrainTimeout of 0s for none', () => {
    expect(preview({}, { nodeDrainTimeout: '0s' }).settle().warnings).toEqual([]);
  });

  test("shows a node of the target that is down, and that it uses the tenant's only slot", () => {
    const site = preview();
    site.nodes.at(-1).status.conditions = [];
    expect(reasons(site.settle().blockers)).toEqual(['TargetNotReady', 'TenantBudgetFull']);
  });

  test.each([
    [{ state: 'Connecting', since: NOW }, 'Unknown', /Still connecting/],
    [{ state: 'Unreachable', error: 'refused' }, 'True', /cannot be reached \(refused\)/],
    [{ state: 'Unreachable', error: '32 MiB', tooLarge: true }, 'True', /too large/],
  ])('loses its all-clear with the tenant: %j', (access, blocked, message) => {
    const site = preview();
    site.settle();
    const { status } = planMove({ ...site.snapshot(), access });
    expect(status.message).toMatch(message);
    expect(status.conditions.find(({ type }) => type === 'Blocked').status).toBe(blocked);
  });
});

test("a running move's warnings follow the source's nodeDrainTimeout", () => {
  const site = new MoveSite(LEAVING);
  replicas(site, 'web', ['old-2', 'old-3'], { terminationGracePeriodSeconds: 3600 });
  const warningsAt = (nodeDrainTimeout) => {
    Object.assign(site.source.nodePool.spec, { nodeDrainTimeout });
    return reasons(site.settle(UNTIL_DRAINING).warnings);
  };
  expect(warningsAt('0s')).toEqual([]);
  expect(warningsAt('30m')).toEqual(['GraceOutlastsDrainTimeout', 'DrainTimeout']);
  expect(warningsAt('3h')).toEqual(['DrainTimeout']);
});

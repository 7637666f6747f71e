import { describe, expect, it } from 'vitest';
import { Nodes, Pods } from '../../../src/api/upstream/kubernetes';
import { isDeleting } from '../../../src/api/object';
import { faultAnnotations } from '../../lab/fixture/workloads';
import { useLab, type Worker } from '../support';

const lab = useLab({ plain: true });

async function fateOf(worker: Worker) {
  const machine = await worker.machine();
  return !machine || isDeleting(machine) ? 'removed' : machine.status?.phase;
}

const enableAutoRepair = () =>
  lab.patchPool('workers-a', {
    metadata: { annotations: { 'hypershift.openshift.io/machine-health-check-timeout': '1s' } },
    spec: { management: { autoRepair: true } },
  });

/** Its Node is deleted soon after its VM stops, which auto-repair takes for a fault at once. */
const loseNodeQuickly = ({ guest, name }: Worker) => guest.fault(Nodes, { name }, { 'notice-after': '0s' });

/** Not with kubectl, which can wait for ever on a StatefulSet's pod that has come back under the same name. */
async function deleteWorkloads({ guest, name: node }: Worker) {
  const pods = await guest.list(Pods, { labelSelector: 'app!=logs', fieldSelector: `spec.nodeName=${node}` });
  for (const { metadata } of pods) await guest.delete(Pods, { namespace: metadata.namespace, name: metadata.name });
}

describe('auto-repair', () => {
  it('spares a guest that is down for maintenance, and still replaces one that is broken', async () => {
    const [a1, a3] = [lab.worker('a1'), lab.worker('a3')];
    await Promise.all([enableAutoRepair(), loseNodeQuickly(a1)]);
    const hold = await a1.maintain({ action: 'Stop' });
    await a1.reaches('Held');
    await expect.poll(() => a1.node()).toBeUndefined();

    await a3.guest.fault(Nodes, { name: a3.name }, { kubelet: 'silent', 'notice-after': '0s' });

    await expect.poll(() => fateOf(a3)).toBe('removed');
    expect(await fateOf(a1)).toBe('Running');
    await hold.end();
    expect(await a1.isInService()).toBe(true);
    expect((await a1.machine())?.metadata.annotations).not.toHaveProperty(['cluster.x-k8s.io/skip-remediation']);
  });

  it('spares a stopped VM whose record has been deleted, until its guest is back', async () => {
    const [a1, a3] = [lab.worker('a1'), lab.worker('a3')];
    await Promise.all([enableAutoRepair(), loseNodeQuickly(a1)]);
    await a1.call('stop');
    const { metadata } = await a1.reaches('Held');
    await expect.poll(() => a1.node()).toBeUndefined();

    await lab.management.kubectl('delete', 'gm', metadata.name, '-n', a1.ref.namespace);

    // Auto-repair has had its look at every Machine by the time that it acts on this one.
    await a3.guest.fault(Nodes, { name: a3.name }, { kubelet: 'silent', 'notice-after': '0s' });
    await expect.poll(() => fateOf(a3)).toBe('removed');
    expect(await fateOf(a1)).toBe('Running');
    await a1.call('start');
    await expect
      .poll(async () => (await a1.machine())?.metadata.annotations)
      .not.toHaveProperty(['cluster.x-k8s.io/skip-remediation']);
    expect([await fateOf(a1), await a1.isInService()]).toEqual(['Running', true]);
  });

  it('finds no terminal Machine after a plain stop and start', async () => {
    const a1 = lab.worker('a1');
    await Promise.all([enableAutoRepair(), loseNodeQuickly(a1)]);

    await a1.call('stop');
    await a1.reaches('Held');
    await expect.poll(() => a1.node()).toBeUndefined();
    await expect.poll(async () => (await a1.vm()).spec.runStrategy).toBe('Halted');
    expect(await fateOf(a1)).toBe('Running');
    await a1.call('start');

    await a1.reaches('Succeeded');
    expect(await fateOf(a1)).toBe('Running');
    expect(lab.ledger()).toMatchObject([{ vm: a1.name, event: 'stopped', disrupted: [] }]);
    await expect.poll(() => lab.leftovers()).toEqual([]);
  });
});

describe('the autoscaler', () => {
  it('leaves a guest alone while we hold it empty, and may have it afterwards', async () => {
    await lab.removePlatform(['tenant-a']);
    const [a1, a3] = [lab.worker('a1'), lab.worker('a3')];
    const hold = await a1.maintain({ action: 'DrainOnly' });
    await a1.reaches('Held');
    await lab.patchPool('workers-a', {
      metadata: { annotations: faultAnnotations({ 'unneeded-after': '1s' }) },
      spec: { replicas: null, autoScaling: { min: 1, max: 3 } },
    });

    // This one is empty later than a1, so its removal shows that a1 was passed over.
    await a3.guest.cordon(a3.name);
    await expect.poll(() => deleteWorkloads(a3).then(() => fateOf(a3))).toBe('removed');
    expect(await fateOf(a1)).toBe('Running');

    await hold.end();
    await expect.poll(() => fateOf(a1)).toBe('removed');
    expect(lab.disrupted()).toEqual([]);
  });
});

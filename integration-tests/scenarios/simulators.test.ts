import { describe, expect, it } from 'vitest';
import { MachineDrainRules, Machines } from '../../src/api/upstream/hypershift';
import { Jobs, Leases, Nodes, Pods, VolumeAttachments } from '../../src/api/upstream/kubernetes';
import { Migrations } from '../../src/api/upstream/kubevirt';
import { conditionOf, hasCondition, isDeleting, keyOf } from '../../src/api/object';
import { microNow } from '../lab/conditions';
import { KubevirtMachines, NodeMaintenances, StatefulSets } from '../lab/kinds';
import { evict } from '../lab/neighbours/drain';
import { deployment, eventually, job, pod, statefulSet, useLab, type Worker } from './support';
import { enforcePolicy } from './support/admission-policy';

const lab = useLab({ unprotected: true });

describe('Cluster API', () => {
  const machinesIn = async (version: string) =>
    JSON.parse(
      await lab.management.kubectl(
        'get',
        '--raw',
        `/apis/cluster.x-k8s.io/${version}/namespaces/clusters-tenant-a/machines`,
      ),
    ).items;

  it('is served in either version or both, and can be broken', async () => {
    const a1 = lab.worker('a1');
    await lab.serveClusterApi({ versions: ['v1beta1', 'v1beta2'] });
    const [[older], [newer]] = [await machinesIn('v1beta1'), await machinesIn('v1beta2')];
    expect([hasCondition(older, 'NodeHealthy'), conditionOf(older, 'NodeReady')]).toEqual([true, undefined]);
    expect([hasCondition(newer, 'NodeHealthy'), hasCondition(newer, 'NodeReady')]).toEqual([true, true]);

    const rule = { metadata: { namespace: a1.ref.namespace, name: 'skip' }, spec: { drain: { behavior: 'Skip' } } };
    await lab.management.create(MachineDrainRules, rule);
    expect(await lab.management.kubectl('get', '-A', 'machinedrainrules.v1beta2.cluster.x-k8s.io')).toContain('skip');

    await lab.serveClusterApi({ machines: 'withdrawn' });
    await expect(machinesIn('v1beta1')).rejects.toThrow('NotFound');

    await lab.serveClusterApi({ versions: ['v1beta2', 'v1beta1'], conversion: 'down' });
    const { namespace, name } = (await a1.machine())!.metadata;
    const path = `/apis/cluster.x-k8s.io/v1beta1/namespaces/${namespace}/machines/${name}`;
    await expect(lab.management.kubectl('get', '--raw', path)).rejects.toThrow('conversion webhook');

    await lab.serveClusterApi({ versions: ['v1beta2'] });
    await expect(machinesIn('v1beta1')).rejects.toThrow('NotFound');
    await lab.removePlatform([a1.tenant]);
    await lab.management.delete(Machines, { namespace, name });
    await eventually('a replacement', async () =>
      (await machinesIn('v1beta2')).some((one: typeof newer) => one.status?.nodeRef?.name === 'worker-a4'),
    );
  });

  it('leaves no Machine without infrastructure when a request fails while a pool grows', async () => {
    const { management } = lab;
    const [apiGroup, apiVersion] = KubevirtMachines.apiVersion.split('/');
    const rule = {
      apiGroups: [apiGroup],
      apiVersions: [apiVersion],
      resources: [KubevirtMachines.plural],
      operations: ['*'],
    };
    await enforcePolicy(management, 'frozen', {
      matchConstraints: { resourceRules: [rule] },
      validations: [{ expression: 'false' }],
    });
    const tryIt = () =>
      management.kubectl('delete', KubevirtMachines.plural, '--all', '-A', '--dry-run=server').catch(String);
    await expect.poll(tryIt).toContain('frozen');
    await lab.patchPool('workers-a', { spec: { replicas: 4 } });
    await expect.poll(() => lab.logs()['lab.log']).toMatch(/node pools clusters\/workers-a: .*frozen/);

    await management.kubectl(
      'patch',
      'validatingadmissionpolicybinding/frozen',
      '-p',
      '{"spec":{"validationActions":["Audit"]}}',
    );

    await expect.poll(() => lab.guest('tenant-a').list(Nodes)).toHaveLength(4);
  });
});

describe("the platform's pods", () => {
  it("let kubectl drain a guest, come back to it, and hold Cluster API's drain", async () => {
    const b1 = lab.worker('b1');
    const checkerOn = async () =>
      (await b1.guest.podsOn(b1.name)).find((name) => name.includes('kas-connection-checker'));
    const seen = new Set([await checkerOn()]);
    expect(await b1.guest.drain(b1.name).done).toMatchObject({ code: 0 });

    const { namespace, name } = (await b1.machine())!.metadata;
    await lab.management.delete(Machines, { namespace, name });

    await eventually('one checker after another', async () => {
      const checker = await checkerOn();
      return checker && seen.add(checker).size > 3;
    });
    expect(lab.moves()).toEqual([]);
  });
});

describe('the witness', () => {
  it('counts as returned only pods with a controller that tolerate the cordon and came after it', async () => {
    const { guest, name: node } = lab.worker('a1');
    const tolerant = { nodeName: node, tolerations: [{ operator: 'Exists', effect: 'NoSchedule' }] };
    const podOf = (app: string) => eventually(app, async () => (await guest.podsOf(app))[0]);
    await guest.run(deployment({ name: 'before', spec: tolerant }));
    await guest.cordon(node);
    await guest.add(
      deployment({ name: 'after', spec: tolerant }),
      deployment({ name: 'intolerant', spec: { nodeName: node } }),
      pod({ name: 'bare', spec: tolerant }),
    );
    const [after, ...others] = await Promise.all(
      ['after', 'before', 'intolerant', 'bare'].map(async (app) => keyOf((await podOf(app)).metadata)),
    );

    await lab.worker('a1').call('restart');

    await expect.poll(() => lab.returned()).toEqual([after]);
    expect(
      lab
        .disrupted()
        .filter((name) => name.startsWith('default/'))
        .sort(),
    ).toEqual(others.sort());
    expect(lab.outages()).toContainEqual(expect.objectContaining({ name: 'before' }));
  });

  it('sees the outage of an evicted lone replica, and none for a Job, which fails, or a deleted workload', async () => {
    const guest = lab.guest('tenant-a');
    await guest.run(deployment({ name: 'lone' }), deployment({ name: 'retired' }), job({ name: 'batch' }));
    await guest.kubectl('delete', 'deployment', 'retired');
    const closed = ['worker-a1', 'worker-a2', 'worker-a3'];
    for (const node of closed) await guest.cordon(node);

    for (const app of ['lone', 'batch']) await evict(guest, (await guest.podsOf(app))[0]!);

    const spell = { tenant: 'tenant-a', namespace: 'default', kind: 'Deployment', name: 'lone' };
    await expect.poll(() => lab.outages()).toMatchObject([{ ...spell, until: null }]);
    for (const node of closed) await guest.cordon(node, false);
    await expect.poll(() => lab.outages()).toMatchObject([{ ...spell, seconds: expect.any(Number) }]);
    await eventually('the Job to fail', async () =>
      hasCondition(await guest.get(Jobs, { namespace: 'default', name: 'batch' }), 'Failed'),
    );
  });
});

describe("a guest's address", () => {
  const addressOf = async (worker: Worker) => (await worker.node())?.status?.addresses?.[0]?.address;
  const actualAddressOf = async (worker: Worker) => (await worker.vmi())?.status?.interfaces?.[0]?.ipAddress;

  it('is refreshed late on the pod network, and elsewhere only by registering again', async () => {
    const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
    await a1.fault({ 'refresh-after': 'never' });
    await b1.fault({ 'refresh-after': '0s', address: 'new' });
    await Promise.all(
      [a1, b1].map(async (worker) => {
        const [address, node] = [await addressOf(worker), await worker.node()];
        await worker.call('restart');
        await expect
          .poll(async () => (await worker.node())?.status?.nodeInfo?.bootID)
          .not.toBe(node?.status?.nodeInfo?.bootID);
        await worker.restartKubelet();
        expect(await actualAddressOf(worker)).not.toBe(address);
        expect(await addressOf(worker)).toBe(address);
      }),
    );

    await a1.fault({ 'refresh-after': null });
    await b1.guest.delete(Nodes, { name: b1.name });
    await b1.restartKubelet();

    for (const worker of [a1, b1]) await expect.poll(() => addressOf(worker)).toBe(await actualAddressOf(worker));
  });
});

describe('KubeVirt', () => {
  it("gives a migration's target pod selectors that the VM does not have", async () => {
    const b1 = lab.worker('b1');
    const addedNodeSelector = { 'kubernetes.io/hostname': 'host-3' };
    await lab.management.create(Migrations, { metadata: b1.ref, spec: { vmiName: b1.name, addedNodeSelector } });

    await expect.poll(() => b1.host()).toBe('host-3');

    expect((await b1.launcher()).spec.nodeSelector).toMatchObject({
      ...addedNodeSelector,
      'cpu-model-migration.node.kubevirt.io/Icelake-Server': 'true',
      'cpu-vendor.node.kubevirt.io/Intel': 'true',
    });
  });

  it('starts and migrates VMs away from hosts with a PreferNoSchedule taint, and a reboot gives a new boot ID', async () => {
    const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
    // Without the taints, the scheduler would pick host-2 for being the emptiest.
    await Promise.all((['a2', 'b2'] as const).map((id) => lab.worker(id).reshape({}, 'host-3')));
    const taints = [{ key: 'example.com/waiting', effect: 'PreferNoSchedule' }];
    for (const name of ['host-1', 'host-2']) await lab.management.patch(Nodes, { name }, { spec: { taints } });

    await lab.management.create(Migrations, { metadata: b1.ref, spec: { vmiName: b1.name } });
    await a1.call('restart');

    for (const worker of [a1, b1]) await expect.poll(() => worker.host()).toBe('host-3');

    const host = () => lab.management.get(Nodes, { name: 'host-2' });
    const before = conditionOf(await host(), 'Ready');
    await lab.reboot('host-2');
    expect(conditionOf(await host(), 'Ready')?.lastTransitionTime).not.toBe(before?.lastTransitionTime);
  });

  it("ends a migration's source pod if its host crashed before it could say so", async () => {
    const b1 = lab.worker('b1');
    const { metadata } = await b1.launcher();
    await lab.management.fault(Nodes, { name: 'host-1' }, { kubelet: 'silent', 'notice-after': '1h' });
    await lab.management.create(Migrations, { metadata: b1.ref, spec: { vmiName: b1.name } });
    await expect.poll(async () => (await lab.management.get(Migrations, b1.ref)).status?.phase).toBe('Succeeded');
    await lab.management.kubectl('delete', 'vmim', b1.name, '-n', b1.ref.namespace);

    await lab.reboot('host-1');
    await expect.poll(async () => (await lab.management.get(Pods, metadata)).status?.phase).toBe('Failed');
  });

  it('cannot unplug one of several volumes on a cordoned host', async () => {
    const a1 = lab.worker('a1');
    await a1.guest.run(statefulSet({ name: 'second', node: a1.name }));
    await lab.management.cordon('host-1');
    const detaching = async () => (await a1.guest.list(VolumeAttachments)).filter(isDeleting);

    await a1.guest.delete(StatefulSets, { namespace: 'default', name: 'second' });

    await eventually('a pod that cannot be scheduled', async () => {
      const pods = await lab.management.list(Pods, { labelSelector: 'kubevirt.io=hotplug-disk' });
      return pods.some((one) => conditionOf(one, 'PodScheduled')?.reason === 'Unschedulable');
    });
    expect(await detaching()).toHaveLength(1);
    await lab.management.cordon('host-1', false);
    await expect.poll(detaching).toEqual([]);
  });
});

describe('CAPK', () => {
  it("leaves a guest cordoned after its restart, unless it is upstream's main branch", async () => {
    const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
    await b1.fault({ capk: 'uncordons' });
    const before = (await a1.node())?.status?.nodeInfo?.bootID;

    for (const worker of [a1, b1]) await expect(worker.evict()).rejects.toThrow('Eviction triggered evacuation');

    await expect.poll(() => lab.moves()).toEqual(['worker-a1 stopped', 'worker-b1 stopped']);
    await expect.poll(() => b1.isInService()).toBe(true);
    await expect.poll(async () => (await a1.node())?.status?.nodeInfo?.bootID).not.toBe(before);
    expect(await a1.isCordoned()).toBe(true);
  });

  it('finishes a round that has begun, and deletes whichever VMI has the name by then', async () => {
    const a1 = lab.worker('a1');
    const lift = await a1.blockDrain();
    await a1.fault({ 'round-lasts': 'never' });
    await expect(a1.evict()).rejects.toThrow('Eviction triggered evacuation');
    await eventually("CAPK's cordon", () => a1.isCordoned());
    const first = (await a1.vmi())?.metadata.uid;
    await a1.call('restart');
    await eventually('a new VMI', async () => {
      const vmi = await a1.vmi();
      return vmi?.metadata.uid !== first && hasCondition(vmi, 'Ready');
    });

    await lift();

    await expect.poll(() => lab.moves()).toEqual(['worker-a1 stopped', 'worker-a1 stopped']);
  });
});

describe('medik8s', () => {
  it("takes another's evictions for its own progress, fails, and opens the host", async () => {
    const ref = { name: 'firmware' };
    const status = async () => (await lab.management.get(NodeMaintenances, ref)).status;
    await lab.management.run(pod({ name: 'leaver', node: 'host-1' }));
    await lab.management.cordon('host-1');
    await lab.management.create(Leases, {
      metadata: { namespace: 'medik8s-leases', name: 'node-host-1' },
      spec: { holderIdentity: 'another', leaseDurationSeconds: 3600, renewTime: microNow() },
    });
    await lab.management.create(NodeMaintenances, { metadata: ref, spec: { nodeName: 'host-1' } });
    await expect
      .poll(status)
      .toMatchObject({ phase: 'Running', lastError: expect.stringContaining('held by another') });

    await lab.management.delete(Pods, { namespace: 'default', name: 'leaver' }, { gracePeriodSeconds: 0 });

    await expect.poll(status).toMatchObject({ phase: 'Failed', errorOnLeaseCount: 4 });
    expect(await lab.management.isCordoned('host-1')).toBe(false);
  });
});

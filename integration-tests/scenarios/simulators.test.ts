import { beforeEach, describe, expect, it } from 'vitest';
import { Machines } from '../../src/api/hypershift';
import { conditionOf, hasCondition, keyOf } from '../../src/api/object';
import { deployment, eventually, pod, useLab } from './support';

const lab = useLab();

beforeEach(() => lab.install({ active: false }));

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

    await lab.serveClusterApi({ machines: 'withdrawn' });
    await expect(machinesIn('v1beta1')).rejects.toThrow('NotFound');

    await lab.serveClusterApi({ versions: ['v1beta2', 'v1beta1'], conversion: 'down' });
    const { namespace, name } = (await a1.machine())!.metadata;
    const path = `/apis/cluster.x-k8s.io/v1beta1/namespaces/${namespace}/machines/${name}`;
    await expect(lab.management.kubectl('get', '--raw', path)).rejects.toThrow('conversion webhook');

    await lab.serveClusterApi({ versions: ['v1beta2'] });
    await expect(machinesIn('v1beta1')).rejects.toThrow('NotFound');
    await lab.management.delete(Machines, { namespace, name });
    await eventually('a replacement', async () =>
      (await machinesIn('v1beta2')).some((one: typeof newer) => one.status?.nodeRef?.name === 'worker-a4'),
    );
  });
});

describe('the witness', () => {
  it('counts as returned only pods with a controller that tolerate the cordon and came after it', async () => {
    const { guest, name: node } = lab.worker('a1');
    const tolerant = { nodeName: node, tolerations: [{ operator: 'Exists', effect: 'NoSchedule' }] };
    const podOf = (app: string) => eventually(app, async () => (await guest.podsOf(app))[0]);
    await guest.add(deployment({ name: 'before', spec: tolerant }));
    await podOf('before');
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
  });
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findMisfits, isPinned, requestsOf } from './fit';
import { emptyFleet, meta, node, pod } from './testing/objects';

test('no more is placed than there is room for, and nothing is left out while all would fit on one host', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 32 }), { minLength: 1, maxLength: 8 });
  fc.assert(
    fc.property(sizes, sizes, (hostSizes, podSizes) => {
      const hosts = hostSizes.map((size, index) => node(`host-${index}`, { memory: `${size}Gi` }));
      const pods = podSizes.map((size, index) => pod(`ns/pod-${index}`, 'leaving', { memory: `${size}Gi` }));
      const misfits = findMisfits(pods, hosts, emptyFleet());

      const sum = (amounts: number[]) => amounts.reduce((a, b) => a + b, 0);
      expect(sum(podSizes.filter((_, index) => !misfits.has(pods[index]!)))).toBeLessThanOrEqual(sum(hostSizes));
      if (sum(podSizes) <= Math.max(...hostSizes)) expect(misfits.size).toBe(0);
    }),
  );
});

test('a misfit names the nearest host and what it lacks, counting what runs there', () => {
  const fleet = emptyFleet();
  fleet.pods.set(pod('ns/tenant', 'big', { memory: '10Gi' }));
  fleet.pods.set(pod('ns/done', 'big', { memory: '10Gi', phase: 'Succeeded' }));
  const tainted = node('tainted', { taints: [{ key: 'gpu', effect: 'NoSchedule' }] });
  const vm = pod('ns/vm', 'leaving', { memory: '8Gi' });

  const hosts = [tainted, node('small', { memory: '2Gi' }), node('big', { memory: '16Gi' })];
  expect(findMisfits([vm], hosts, fleet).get(vm)).toBe('big: memory 2Gi');
  expect([...findMisfits([vm], [tainted], fleet)]).toEqual([[vm, undefined]]);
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
});

test('a selector, a local volume or a device pins a VM; a cordon elsewhere does not', () => {
  const fleet = emptyFleet();
  fleet.nodes.set(node('here'));
  fleet.nodes.set(node('there', { unschedulable: true }));
  const required = {
    nodeSelectorTerms: [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: ['here'] }] }],
  };
  fleet.volumes.set({ metadata: meta('disk'), spec: { nodeAffinity: { required } } });
  fleet.claims.set({ metadata: meta('ns/root'), spec: { volumeName: 'disk' } });

  const specs = [
    {},
    { nodeSelector: { 'kubernetes.io/hostname': 'here' } },
    { volumes: [{ name: 'root', persistentVolumeClaim: { claimName: 'root' } }] },
    { containers: [{ name: 'compute', resources: { requests: { 'nvidia.com/gpu': '1' } } }] },
  ];
  expect(specs.map((spec) => isPinned(pod('ns/vm', 'here', { spec }), fleet))).toEqual([false, true, true, true]);
});

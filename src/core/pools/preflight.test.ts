import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CHECKS } from '../../api/ours/pool-reasons';
import { check } from './check-texts';
import { nameChecks, permissionChecks, providerChecks, tenantChecks } from './preflight';
import { agent, holds, meta, nodePool, NOW, serverPool, tenant, vmPool } from './testing/objects';
import { quote } from './text';

const chart = {
  virtualMachines: { enabled: true, namespaces: ['pool-vms'], agentNamespaces: ['inventory'] },
  bareMetal: { enabled: true, agentNamespaces: ['inventory'], providerImage: 'provider' },
};
const routable = nodePool('workers', 'KubeVirt', {
  platform: { type: 'KubeVirt', kubevirt: { attachDefaultNetwork: false } },
});
const survey = {
  missingKinds: [],
  networkExists: true,
  providerImage: 'provider',
  storageClasses: [
    { metadata: meta('fast', undefined, { annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } }) },
  ],
  storageProfile: { status: { claimPropertySets: [{ accessModes: ['ReadWriteMany'] }] } },
};

/** Each check that does not pass, as "Result detail". */
function findings(pool, changes = {}) {
  const hosted = changes.tenant ?? tenant(pool.spec.kubeVirt ? 'Agent' : 'KubeVirt');
  const inputs = {
    pool,
    tenant: hosted,
    wanted: pool.spec.initialReplicas,
    agents: [agent('server-1')],
    infraEnvs: [
      {
        metadata: meta('servers'),
        spec: { pullSecretRef: { name: 'pull' } },
        status: { conditions: holds('ImageCreated') },
      },
    ],
    competitors: [],
    nodePools: [routable],
    hybridPools: [],
    virtualMachineNames: ['worker-1'],
    ...changes,
    survey: { ...survey, ...changes.survey },
  };
  const checks = [
    ...permissionChecks(pool, hosted, changes.chart ?? chart),
    ...tenantChecks(pool, hosted, NOW),
    ...nameChecks(pool, changes.namesake),
    ...providerChecks(inputs),
  ].filter(({ result }) => result !== 'Pass');
  return Object.fromEntries(checks.map(({ id, result, detail = '' }) => [id, `${result} ${detail}`.trim()]));
}

const selecting = (name, agentLabelSelector) =>
  nodePool(name, 'Agent', { platform: { type: 'Agent', agent: { agentLabelSelector } } });
const tainted = (effect) =>
  vmPool(
    {},
    {
      taints: [
        { key: 'gpu', value: 'a', effect: 'NoSchedule' },
        { key: 'gpu', value: 'b', effect },
      ],
    },
  );
const released = (tag) => vmPool({}, { releaseImage: `registry.example:5000/release${tag}` });

describe('VMs in an Agent tenant', () => {
  test.each([
    ['a sound pool', vmPool(), {}, {}],
    ['decimal sizes at the minimum', vmPool({ memory: '16G', rootVolume: { size: '100G' } }), {}, {}],
    ['8G, which is less than 8Gi', vmPool({ memory: '8G', cores: 1 }), {}, { MachineSize: 'Block cores, memory' }],
    ['an unlisted namespace', vmPool({ namespace: 'other' }), {}, { NamespaceAllowed: 'Block other' }],
    ['a missing network', vmPool(), { survey: { networkExists: false } }, { NetworkAttachment: 'Block pool-vms/net' }],
    ['a missing class', vmPool({ rootVolume: { size: '1Ti', storageClass: 'x' } }), {}, { StorageClass: 'Block x' }],
    ['no default class', vmPool(), { survey: { storageClasses: [] } }, { StorageClass: 'Block' }],
    ['no pull secret', vmPool(), { infraEnvs: [] }, { PullSecret: 'Block inventory' }],
    ['a pull secret that has built an image', vmPool({ pullSecretName: 'pull' }), {}, {}],
    ['one that has not', vmPool({ pullSecretName: 'mine' }), {}, { PullSecretProven: 'Warn inventory/mine' }],
    ['a taint given twice', tainted('NoSchedule'), {}, { DistinctTaints: 'Block gpu:NoSchedule' }],
    ['one key with two effects', tainted('NoExecute'), {}, {}],
    ['a field that has been used already', { ...tainted('NoSchedule'), status: { nodePoolUID: 'made' } }, {}, {}],
    ...['4.21.5', 'https://foo/bar', 'registry.example/release', 'release:4.21.5'].map((releaseImage) => [
      `the image ${releaseImage}`,
      vmPool({}, { releaseImage }),
      {},
      { ReleaseImage: `Block ${releaseImage}` },
    ]),
    ['no CDI', vmPool(), { survey: { missingKinds: ['DataVolume'] } }, { Operators: 'Block DataVolume' }],
    ['a taken name', vmPool(), { namesake: nodePool('vms', 'Agent') }, { NameFree: 'Block NodePool vms' }],
    [
      'a paused tenant',
      vmPool(),
      { tenant: tenant('Agent', { pausedUntil: 'true' }) },
      { TenantAvailable: 'Block Paused' },
    ],
    ['a pause that is over', vmPool(), { tenant: tenant('Agent', { pausedUntil: '2026-01-01T00:00:00Z' }) }, {}],
    [
      'an Arm tenant',
      vmPool(),
      { tenant: tenant('Agent', {}, { payloadArch: 'ARM64' }) },
      { Architecture: 'Block ARM64' },
    ],
    ['a release three minors old', released(':4.19.9-multi'), {}, {}],
    ['one four minors old', released(':4.18.9'), {}, { ReleaseVersion: 'Block 4.18.9 / 4.22.3' }],
    ['a newer patch', released(':4.22.4-x86_64'), {}, { ReleaseVersion: 'Block 4.22.4 / 4.22.3' }],
    [
      'a digest',
      released(`@sha256:${'ab'.repeat(32)}`),
      {},
      { ReleaseVersion: "Unknown the image's tag names no version" },
    ],
    [
      'other selectors',
      vmPool(),
      { competitors: [selecting('greedy', undefined), selecting('racked', { matchLabels: { rack: 'a' } })] },
      { SelectorOverlap: 'Warn greedy' },
    ],
    [
      'a tight quota',
      vmPool(),
      { survey: { quotas: [{ metadata: meta('q'), status: { hard: { memory: '40Gi' }, used: { memory: '9Gi' } } }] } },
      { Quota: 'Warn q memory' },
    ],
  ])('%s', (_name, pool, changes, expected) => {
    expect(findings(pool, changes)).toEqual({ Reachability: 'Unknown', ...expected });
  });
});

describe('servers in a KubeVirt tenant', () => {
  const networks = (...cidrs) =>
    tenant('KubeVirt', { networking: { clusterNetwork: cidrs.map((cidr) => ({ cidr })) } });
  const off = { ...chart, bareMetal: { ...chart.bareMetal, enabled: false } };
  const elsewhere = { ...serverPool(), metadata: meta('old'), status: { agentNamespace: 'other' } };

  test.each([
    ['a sound pool', serverPool(), {}, {}],
    ['the chart has it off', serverPool(), { chart: off }, { ProviderEnabled: 'Block pools.bareMetal.enabled' }],
    [
      'VMs on the pod network',
      serverPool(),
      { nodePools: [nodePool('w', 'KubeVirt')] },
      { RoutableNetwork: 'Block w' },
    ],
    ['an Agent tenant', serverPool(), { tenant: tenant('Agent') }, { TenantPlatform: 'Block Agent' }],
    ['a server named like a VM', serverPool(), { agents: [agent('worker-1')] }, { Hostnames: 'Block worker-1' }],
    ['a claimed server', serverPool(), { agents: [agent('s', {}, 'm')] }, { FreeServers: 'Warn 0/1' }],
    ['no taint', serverPool({ taints: [] }), {}, { RouterPlacement: 'Warn' }],
    ['IPv6', serverPool(), { tenant: networks('fd00::/48') }, { AddressFamily: 'Block IPv6' }],
    ['dual-stack', serverPool(), { tenant: networks('10.0.0.0/14', 'fd00::/48') }, { AddressFamily: 'Warn DualStack' }],
    ['a second inventory', serverPool(), { hybridPools: [elsewhere] }, { SingleProvider: 'Block HybridNodePool old' }],
  ])('%s', (_name, pool, changes, expected) => {
    expect(findings(pool, changes)).toEqual({
      Reachability: 'Unknown',
      Supported: 'Warn',
      KubeVirtVolumes: 'Warn',
      ...expected,
    });
  });
});

test('every check that fails has a remedy', () => {
  for (const id of CHECKS) expect(check(id, 'Block', 'x').remedy).toMatch(/\.$/);
});

test('a quoted message never carries the key of an address in it', () => {
  const key = fc.stringMatching(/^[a-f0-9]{24}$/);
  fc.assert(
    fc.property(fc.string(), key, fc.string(), (before, secret, after) => {
      expect(quote(`${before}https://images.example/byapikey/${secret}/full.iso${after}`)).not.toContain(secret);
    }),
  );
});

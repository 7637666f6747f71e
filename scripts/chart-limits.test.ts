import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import limits from '../charts/guest-drain/files/limits.json';
import { findBinaries } from '../integration-tests/lab/control-plane/binaries';
import { CHART } from '../integration-tests/scenarios/production/chart';
import { parseConfig } from '../src/controller/runtime/config';
import { parseDuration } from '../src/core/objects/units';

const chart = mkdtempSync(join(tmpdir(), 'guest-drain-chart-'));
let binary: string;
beforeAll(async () => {
  ({ helm: binary } = await findBinaries());
  // Most of Helm's time would go on the definitions.
  cpSync(CHART, chart, { recursive: true, filter: (path) => !path.endsWith('/crds') });
}, 600_000);
afterAll(() => rmSync(chart, { recursive: true }));

const nested = (path: string, value: unknown) => path.split('.').reduceRight((inner, key) => ({ [key]: inner }), value);

/** The controller's configuration as Helm renders it, or Helm's refusal. */
function helm(path: string, value: unknown) {
  const args = ['template', chart, '--kube-version=1.34.0', '--values=-', '--show-only=templates/settings.yaml'];
  const input = JSON.stringify(nested(path, value));
  const { status, stdout, stderr } = spawnSync(binary, args, { input, encoding: 'utf8' });
  if (status !== 0) return { refusal: stderr };
  const settings = parseAllDocuments(stdout).find((document) => document.get('kind') === 'ConfigMap')!;
  return { config: settings.toJS().data['config.yaml'] };
}

function controllerTakes(path: string, value: unknown) {
  try {
    return Boolean(parseConfig(JSON.stringify(nested(path.replace(/^controller\./, ''), value))));
  } catch {
    return false;
  }
}

describe('Helm and the controller', () => {
  it.each([
    ['controller.leaseDuration', '2999ms'],
    ['controller.leaseDuration', '0'],
    ['controller.leaseDuration', '100d'],
    ['controller.leaseDuration', null],
    ['controller.shutdownDelay', '25d'],
    ['retention', null],
    ['retention.previews', '0'],
    ['retention.records', '99999999999999999999999d'],
    ['policyDefaults.drain.timeout', '999999999d'],
    ['policyDefaults.maxUnavailable', '0%'],
    ['policyDefaults.migrationAttempts', 0],
    ['drainTaints', null],
    ['drainTaints', [' ']],
    ['drainTaints', ['kubevirt.io/drain:NoSchedule']],
    ['drainTaints', ['Example.com/drain']],
    ['drainTaints', ['x'.repeat(64)]],
    ['drainTaints', [`${'x'.repeat(254)}/drain`]],
    ['medik8s.leaseNamespace', null],
    ['pools.virtualMachines.enabled', null],
    ['pools.virtualMachines.namespaces', ['Pool VMs']],
    ['pools.bareMetal.providerImage', ' '],
  ])('both refuse %s: %j', (path, value) => {
    expect(helm(path, value).refusal).toContain(path.split('.').at(-1));
    expect(controllerTakes(path, value)).toBe(false);
  });

  it.each([
    ['controller.leaseDuration', '1S 2000ms'],
    ['controller.leaseDuration', '0.05m'],
    ['controller.shutdownDelay', '0'],
    ['retention.records', '999999d'],
    ['retention.records', '0s'],
    ['pools.bareMetal.enabled', true],
    ['retention.previews', null],
    ['policyDefaults.drain', null],
    ['policyDefaults.drain.timeout', '0s'],
    ['drainTaints', []],
    ['drainTaints', [' node.kubernetes.io/unschedulable ', 'Drain_me.now']],
    ['pools.bareMetal', { enabled: true, agentNamespaces: ['inventory'], providerImage: 'images.example:5000/a/b:1' }],
  ])('both take %s: %j', (path, value) => {
    const { refusal, config } = helm(path, value);
    expect(refusal).toBeUndefined();
    expect(() => parseConfig(config)).not.toThrow();
  });

  it('agree on durations near each limit, however they are spelled', () => {
    const cases = fc
      .tuple(fc.constantFrom(...limits.durations), fc.constantFrom('min', 'max'), fc.integer({ min: -1, max: 1 }))
      .chain(([limit, end, offset]) => {
        const ms = Math.max(0, parseDuration(limit[end])! + offset);
        const spellings = [`${ms}ms`, `${ms / 1000} S`, ` ${Math.floor(ms / 60_000)}m ${ms % 60_000}MS `];
        return fc.tuple(fc.constant(limit.value), fc.constantFrom(...spellings));
      });
    fc.assert(
      fc.property(cases, ([path, text]) => (helm(path, text).refusal === undefined) === controllerTakes(path, text)),
      { seed: 1, numRuns: 30 },
    );
  }, 300_000);

  it('have limits for every duration in the values', () => {
    const durationsIn = (value: unknown, path: string[] = []): string[] => {
      if (typeof value === 'string')
        return parseDuration(value) === undefined || path.includes('resources') ? [] : [path.join('.')];
      return Object.entries(value ?? {}).flatMap(([key, inner]) => durationsIn(inner, [...path, key]));
    };
    const values = parse(readFileSync(`${CHART}/values.yaml`, 'utf8'));
    expect(durationsIn(values).sort()).toEqual(limits.durations.map(({ value }) => value).sort());
  });
});

it.each([
  ['controller.webhookToken', 'short'],
  ['controller.webhookToken', 'an_underscore_is_no_path'],
  ['controller.webhookToken', 'a space in a long token'],
  ['controller.webhookToken', 'x'.repeat(254)],
  ['image.repository', 'guest drain'],
  ['image.tag', 'one two'],
  ['monitoring.runbookUrl', 'wiki'],
])('Helm refuses %s: %j', (path, value) => {
  expect(helm(path, value).refusal).toContain(path.split('.').at(-1));
});

import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { findBinaries } from '../integration-tests/lab/control-plane/binaries';
import { LAB_VALUES } from '../integration-tests/lab/product/values';
import { CHART, render } from '../integration-tests/scenarios/production/chart';
import { BLOCKER_REASONS } from '../src/api/ours/reasons';
import { parseConfig } from '../src/controller/runtime/config';
import type { Context } from '../src/controller/runtime/context';
import { registerGauges } from '../src/controller/telemetry/gauges';
import { Metrics } from '../src/controller/telemetry/metrics';

const alerts = parse(readFileSync(`${CHART}/files/alerts.yaml`, 'utf8')).groups[0].rules;

describe('the chart', () => {
  let binary: string;
  beforeAll(async () => void ({ helm: binary } = await findBinaries()), 600_000);

  function helm(command: string, values: object, ...flags: string[]) {
    const args = [command, CHART, '--kube-version=1.34.0', '--values=-', ...flags];
    const { status, stdout, stderr } = spawnSync(binary, args, { input: JSON.stringify(values), encoding: 'utf8' });
    return { status, output: stdout + stderr };
  }

  it.each([
    ['by default', {}],
    ['with everything on', { ...LAB_VALUES, networkPolicy: { apiServers: [{ ipBlock: { cidr: '192.0.2.0/24' } }] } }],
    ['with everything off', { plugin: { enabled: false }, pools: { virtualMachines: { enabled: false } } }],
  ])('passes helm lint %s', (_, values) => {
    expect(helm('lint', values, '--strict')).toMatchObject({ status: 0 });
  });

  it.each([
    [{ controler: {} }, 'controler'],
    [{ policyDefaults: { drain: { timeout: 'soon' } } }, 'timeout'],
  ])('refuses %j before anything is installed', (values, field) => {
    expect(helm('template', values)).toEqual({ status: 1, output: expect.stringContaining(field) });
  });

  it.each([
    ['OpenShift 4.19', ['--kube-version=1.32.9', '--api-versions=console.openshift.io/v1'], false],
    ['OpenShift 4.20', ['--kube-version=1.33.0', '--api-versions=console.openshift.io/v1'], true],
    ['no cluster, whatever version Helm assumes', ['--kube-version=1.31.0'], true],
  ])('installs and activates the plugin only where it can load: %s', (_, flags, isInstalled) => {
    const { status, output } = helm('template', {}, ...flags);
    expect(status).toBe(0);
    expect(output.includes('kind: ConsolePlugin')).toBe(isInstalled);
    expect(output.includes('activate-plugin')).toBe(isInstalled);
  });

  // Under that flag Helm takes the earlier chart's defaults in place of this one's, so a newer value is missing.
  it.each(readdirSync('scripts/released-values'))('renders as helm upgrade --reuse-values would from %s', (file) => {
    const chart = mkdtempSync(join(tmpdir(), 'guest-drain-chart-'));
    onTestFinished(() => rmSync(chart, { recursive: true }));
    cpSync(CHART, chart, { recursive: true });
    cpSync(join('scripts/released-values', file), join(chart, 'values.yaml'));
    const args = ['template', chart, '--kube-version=1.34.0', '--api-versions=monitoring.coreos.com/v1'];
    const { stdout, stderr } = spawnSync(binary, args, { encoding: 'utf8', maxBuffer: 2 ** 26 });
    expect(stderr).toBe('');
    const settings = parseAllDocuments(stdout)
      .map((document) => document.toJS())
      .find((manifest) => manifest?.metadata.name === 'guest-drain-settings');
    expect(parseConfig(settings.data['config.yaml'])).toEqual(parseConfig(''));
  });

  it("gives each alert the release's namespace, by which OpenShift routes it", () => {
    const { spec } = render(binary, '--api-versions=monitoring.coreos.com/v1').find(
      ({ kind }) => kind === 'PrometheusRule',
    );
    expect(spec.groups[0].rules.map(({ labels }) => labels.namespace)).toEqual(alerts.map(() => 'guest-drain'));
  });

  it.each([
    ['', 'docs/runbooks.md'],
    ['https://wiki.example/guest-drain', 'https://wiki.example/guest-drain'],
  ])('gives each alert a runbook_url, with runbookUrl "%s"', (url, page) => {
    const flags = ['--api-versions=monitoring.coreos.com/v1', `--set=monitoring.runbookUrl=${url}`];
    const { spec } = render(binary, ...flags).find(({ kind }) => kind === 'PrometheusRule');
    expect(spec.groups[0].rules.map(({ annotations }) => annotations.runbook_url)).toEqual(
      alerts.map(({ alert }) => `${page}#${alert.toLowerCase()}`),
    );
  });

  it('grants the controller Secrets by name only', () => {
    const rules = render(binary)
      .filter((one) => one.rules && !one.metadata.name.startsWith('guest-drain-agent-provider'))
      .flatMap(({ rules }) => rules)
      .filter(({ resources }) => resources.includes('secrets'));
    expect(rules).toMatchObject([{ resourceNames: ['service-network-admin-kubeconfig'], verbs: ['list', 'watch'] }]);
  });
});

describe('the alerts', () => {
  const runbooks = readFileSync('docs/runbooks.md', 'utf8');
  const metrics = new Metrics();
  registerGauges({ metrics, signal: AbortSignal.abort() } as Context, { isReady: () => true, isLeading: () => true });
  const names = metrics.registry.getMetricsAsArray().map(({ name }) => name);

  it.each(alerts)(
    '$alert names only metrics and reasons that exist, and has a runbook',
    ({ alert, expr, annotations }) => {
      expect(names).toEqual(expect.arrayContaining(expr.match(/guestdrain_\w+/g)!));
      expect(BLOCKER_REASONS).toEqual(expect.arrayContaining(expr.match(/reason[=!]~?"(.*?)"/)?.[1]?.split('|') ?? []));
      expect(annotations.runbook).toBe(`docs/runbooks.md#${alert.toLowerCase()}`);
      expect(runbooks).toContain(`\n## ${alert}\n`);
    },
  );

  it('have every metric documented beside them', () => {
    expect(names.filter((name) => name.startsWith('guestdrain_') && !runbooks.includes(`\`${name}\``))).toEqual([]);
  });
});

import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { ConfigMaps, Pods } from '../../../src/api/upstream/kubernetes';
import type { KubeObject } from '../../../src/api/object';
import { inlineConnection } from '../../../src/kube/connection';
import { kubeconfigFor } from '../../lab/control-plane/kubeconfig';
import { MutatingWebhooks } from '../../lab/kinds';
import { LAB_VALUES } from '../../lab/product/values';
import { eventually, type Lab } from '../support';
import { CHART, RELEASE } from './chart';

const run = promisify(execFile);
const namespace = 'guest-drain';
/** The CustomResourceDefinitions are the lab's, and must stay. */
const ADOPT = ['--take-ownership', '--force-conflicts'];

type Webhooks = KubeObject & { webhooks: { clientConfig: { url: string; caBundle: string } }[] };

/** A real Helm release, of a copy of the chart whose webhooks call the lab's stand-in for their Service. */
export class Release {
  private readonly folder = mkdtempSync(join(tmpdir(), 'guest-drain-release-'));
  private readonly chart = join(this.folder, 'chart');

  private constructor(private readonly lab: Lab) {
    onTestFinished(async () => {
      rmSync(this.folder, { recursive: true });
      await lab.management.kubectl('delete', 'secrets', '--selector=owner=helm', `--namespace=${namespace}`);
    });
    cpSync(CHART, this.chart, { recursive: true });
  }

  static async prepare(lab: Lab) {
    const release = new Release(lab);
    const { webhooks } = await lab.management.get<Webhooks>(MutatingWebhooks, { name: 'guest-drain-gates' });
    const { url, caBundle } = webhooks[0]!.clientConfig;
    const service = /^ {2}service:\n.*\n.*\n {4}path: /m;
    release.edit('templates/_helpers.tpl', service, `  caBundle: ${caBundle}\n  url: ${new URL(url).origin}`);
    return release;
  }

  edit(file: string, old: RegExp, replacement: string) {
    const text = readFileSync(join(this.chart, file), 'utf8');
    if (!old.test(text)) throw new Error(`${file} no longer has ${old}`);
    this.write(join('chart', file), text.replace(old, replacement));
  }

  install() {
    const values = `--values=${this.write('values.json', JSON.stringify(LAB_VALUES))}`;
    return this.helm(['install', ...RELEASE, this.chart, values, ...ADOPT], 'guest-drain-activate-plugin');
  }

  upgrade(...flags: string[]) {
    return this.helm(
      ['upgrade', ...RELEASE, this.chart, '--reuse-values', ...ADOPT, ...flags],
      'guest-drain-activate-plugin',
    );
  }

  uninstall() {
    return this.helm(['uninstall', ...RELEASE], 'guest-drain-uninstall');
  }

  private async helm(args: string[], hook: string) {
    const env = { KUBECONFIG: this.lab.file.management, HOME: this.folder };
    const pods = () => this.lab.management.list(Pods, { namespace, labelSelector: `job-name=${hook}` });
    const earlier = (await pods()).map(({ metadata }) => metadata.uid);
    const helm = run(this.lab.file.helm, args, { env });
    onTestFinished(() => void helm.child.kill('SIGKILL'));
    const job = eventually(`the pod of ${hook}`, async () =>
      (await pods()).find(({ metadata }) => !earlier.includes(metadata.uid)),
    ).then(async ({ metadata, spec }) => {
      await this.runContainer(spec.serviceAccountName!, spec.containers[0]!.args!);
      await this.lab.management.fault(Pods, metadata, { 'complete-after': '0s' });
    });
    return (await Promise.all([helm, job]))[0].stdout;
  }

  /** The lab runs no containers, so a hook's command runs as a process, with its ServiceAccount's rights. */
  private async runContainer(account: string, args: string[]) {
    const { management, file } = this.lab;
    const token = await management.kubectl('create', 'token', account, `--namespace=${namespace}`);
    const { server, tls } = inlineConnection(readFileSync(file.management, 'utf8'));
    const kubeconfig = this.write(
      'kubeconfig',
      kubeconfigFor({ name: 'management', server, ca: tls.ca! }, { token: token.trim() }),
    );
    const { data } = await management.get(ConfigMaps, { namespace, name: 'guest-drain-settings' });
    this.write('config.yaml', data!['config.yaml']!);

    const mounted = args.map((arg) => arg.replace('/etc/guest-drain/settings', this.folder));
    const container = run(process.execPath, ['dist/controller.cjs', ...mounted, `--kubeconfig=${kubeconfig}`]);
    onTestFinished(() => void container.child.kill('SIGKILL'));
    await container;
  }

  write(name: string, text: string) {
    writeFileSync(join(this.folder, name), text);
    return join(this.folder, name);
  }
}

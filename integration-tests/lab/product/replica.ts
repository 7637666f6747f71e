import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { ConfigMaps, type Pod, Secrets } from '../../../src/api/upstream/kubernetes';
import { pause } from '../../../src/kube/backoff';
import type { Cluster } from '../cluster';
import { kubeconfigFor } from '../control-plane/kubeconfig';
import { LOOPBACK } from '../control-plane/ports';
import type { Child } from '../control-plane/processes';

const TOKEN_SECONDS = 365 * 86_400;
const PROBE_TIMEOUT_MS = 5_000;
const FAILURE_THRESHOLD = 3;
const MAX_RESTART_MS = 5_000;

/** The container of one controller pod: the built controller as a process, restarted as a kubelet would. */
export class Replica {
  child: Child | undefined;
  ready = false;
  startedAt = 0;
  /** Exits since it was last ready. */
  crashes = 0;
  webhookPort = 0;
  metricsPort = 0;
  /** It was told to stop, and is not started again. */
  ending = false;
  private readonly root: string;

  constructor(
    private readonly cluster: Cluster,
    readonly pod: Pod,
    /** What Node.js gets before the container's own arguments. */
    private readonly program: string[],
    private readonly onChange: () => void,
  ) {
    this.root = join(cluster.site.stateDir, 'pods', pod.metadata.name);
  }

  get lastWords(): string {
    return this.child ? readFileSync(this.child.logFile, 'utf8').trim().split('\n').slice(-12).join('\n') : '';
  }

  end(signal: 'SIGTERM' | 'SIGKILL'): void {
    if (!this.ending || signal === 'SIGKILL') this.child?.signal(signal);
    this.ending = true;
  }

  async run(): Promise<void> {
    const { site } = this.cluster;
    const args = [...this.program, ...(await this.prepare())];
    const env = Object.fromEntries(this.pod.spec.containers[0]?.env?.map(({ name, value }) => [name, value]) ?? []);
    while (!this.ending && !site.signal.aborted) {
      this.startedAt = Date.now();
      const child = (this.child = site.processes.start(this.pod.metadata.name, process.execPath, args, env));
      this.onChange();
      await Promise.race([child.exited, this.probe(child)]);
      this.ready = false;
      this.onChange();
      if (!this.ending) await pause(Math.min(200 * 2 ** this.crashes++, MAX_RESTART_MS), site.signal);
    }
  }

  /** Writes the pod's ConfigMaps and Secrets where its arguments will look for them. */
  async mount(): Promise<void> {
    const { client } = this.cluster;
    const { namespace } = this.pod.metadata;
    for (const { name, mountPath } of this.pod.spec.containers[0]?.volumeMounts ?? []) {
      const { configMap, secret } = this.pod.spec.volumes?.find((volume) => volume.name === name) ?? {};
      const source = configMap?.name ?? secret?.secretName;
      if (!source) continue;
      const { data = {} } = await client.get<{ metadata: Pod['metadata']; data?: Record<string, string> }>(
        configMap ? ConfigMaps : Secrets,
        { namespace, name: source },
      );
      for (const [key, value] of Object.entries(data)) {
        this.write(join(mountPath, key), configMap ? value : Buffer.from(value, 'base64'));
      }
    }
  }

  private async prepare(): Promise<string[]> {
    const { client, site, plane } = this.cluster;
    const { metadata, spec } = this.pod;
    const { status } = await client.request<{ status: { token: string } }>(
      'POST',
      `/api/v1/namespaces/${metadata.namespace}/serviceaccounts/${spec.serviceAccountName}/token`,
      { spec: { expirationSeconds: TOKEN_SECONDS } },
    );
    const tokenFile = this.write('token', status.token);
    await this.mount();
    this.webhookPort = await site.ports.next();
    this.metricsPort = await site.ports.next();

    const { args = [], volumeMounts = [] } = spec.containers[0] ?? {};
    const isMounted = (path: string): boolean => volumeMounts.some(({ mountPath }) => path.startsWith(mountPath));
    return [
      ...args.map((arg) => arg.replace(/\/.*/, (path) => (isMounted(path) ? join(this.root, path) : path))),
      `--kubeconfig=${this.write('kubeconfig', kubeconfigFor(plane.endpoint, { tokenFile }))}`,
      `--identity=${metadata.name}`,
      `--bind-address=${LOOPBACK}`,
      `--webhook-port=${this.webhookPort}`,
      `--metrics-port=${this.metricsPort}`,
    ];
  }

  private async probe(child: Child): Promise<void> {
    for (let failures = 0; child.running; await setTimeout(this.ready ? 1000 : 100)) {
      const passed = await fetch(`http://${LOOPBACK}:${this.metricsPort}/readyz`, {
        signal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
      })
        .then((response) => response.text().then(() => response.ok))
        .catch(() => false);
      failures = passed ? 0 : failures + 1;
      const ready = passed || (this.ready && failures < FAILURE_THRESHOLD);
      if (!child.running || ready === this.ready) continue;
      this.ready = ready;
      if (ready) this.crashes = 0;
      this.onChange();
    }
  }

  private write(file: string, content: string | Buffer): string {
    const path = join(this.root, file);
    mkdirSync(dirname(path), { recursive: true });
    // A reader never sees half a file.
    writeFileSync(`${path}.new`, content, { mode: 0o600 });
    renameSync(`${path}.new`, path);
    return path;
  }
}

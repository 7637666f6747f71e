import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Namespaces, Nodes, Pods } from '../../../src/api/upstream/kubernetes';
import { hasCondition, isDeleting, type KubeObject, keyOf, type Ref, type Resource } from '../../../src/api/object';
import { inlineConnection } from '../../../src/kube/connection';
import { ignoring } from '../../../src/kube/errors';
import { ConvertingClient } from '../../lab/cluster-api/client';
import { type Built, faultAnnotations, type Faults } from '../../lab/fixture/workloads';
import { readLabFile } from '../../lab/launch';
import { eventually } from './eventually';
import { outlastLag } from './lag';

/** A kubectl that is still running. It is stopped when the test ends. */
export interface Job {
  /** Standard output and error so far. */
  output(): string;
  /** Undefined while it runs. */
  code(): number | undefined;
  done: Promise<{ code: number; output: string; stdout: string }>;
  interrupt(): void;
}

/** A cluster as its administrator: the typed client, and real kubectl. */
export class TestCluster extends ConvertingClient {
  constructor(
    private readonly binary: string,
    readonly kubeconfig: string,
    private readonly user?: string,
  ) {
    const connection = inlineConnection(readFileSync(kubeconfig, 'utf8'));
    const headers = async () => ({ ...(await connection.headers()), ...(user && { 'impersonate-user': user }) });
    super(
      { ...connection, headers },
      { timeoutMs: 60_000 },
      () => readLabFile(dirname(kubeconfig)).clusterApi.versions[0],
    );
  }

  /** With only the rights that the test binds to this user. */
  as(user: string) {
    return new TestCluster(this.binary, this.kubeconfig, user);
  }

  background(...args: string[]): Job {
    return this.spawn(args);
  }

  /** Resolves with standard output, and rejects with everything printed unless kubectl exits 0. */
  kubectl(...args: string[]) {
    return succeeded(this.spawn(args));
  }

  /** `kubectl apply` of YAML text or an object. */
  applyText(manifest: string | object, ...args: string[]) {
    const input = typeof manifest === 'string' ? manifest : JSON.stringify(manifest);
    return succeeded(this.spawn(['apply', '-f', '-', ...args], input));
  }

  /** `kubectl guest-drain`, which kubectl finds on PATH. `input` answers its question. */
  guestDrain(args: string[], { input = '', env = {} } = {}): Job {
    const bin = dirname(readLabFile(dirname(this.kubeconfig)).cli);
    const PATH = [bin, dirname(process.execPath), process.env.PATH].join(delimiter);
    const as = this.user ? [`--as=${this.user}`] : [];
    return this.start(['guest-drain', ...as, ...args], input, { PATH, KUBECONFIG: this.kubeconfig, ...env });
  }

  /** `kubectl drain` with the flags that any node with VMs or DaemonSets needs. */
  drain(node: string, ...args: string[]): Job {
    return this.spawn(['drain', node, '--ignore-daemonsets', '--delete-emptydir-data', ...args]);
  }

  async cordon(name: string, unschedulable = true) {
    await this.patch(Nodes, { name }, { spec: { unschedulable } });
  }

  async isCordoned(name: string) {
    return (await this.find(Nodes, { name }))?.spec?.unschedulable === true;
  }

  /** Sets lab.guestdrain.io annotations; null removes one. */
  fault<T extends KubeObject>(resource: Resource<T>, ref: Ref, faults: Faults) {
    return this.patch(resource, ref, { metadata: { annotations: faultAnnotations(faults) } });
  }

  /** Creates what the builders made, with its namespace, and does not wait. */
  async add(...built: Built[]) {
    for (const [resource, manifest] of built) {
      const name = manifest.metadata.namespace;
      if (name) await this.create(Namespaces, { metadata: { name } }).catch(ignoring(409));
      await this.create(resource, manifest);
    }
  }

  /** Creates what the builders made, and waits until its pods are Ready and its budgets have counted them. */
  async run(...built: Built[]) {
    await this.add(...built);
    for (const [resource, { metadata }] of built) {
      await eventually(`${resource.kind} ${metadata.name} to be up`, async () =>
        isUp(await this.get(resource, metadata as Ref)),
      );
    }
    await outlastLag();
  }

  /** The pods of a workload from the builders. */
  podsOf(app: string) {
    return this.list(Pods, { labelSelector: `app=${app}` });
  }

  /** As namespace/name, leaving out those that are terminating. */
  async podsOn(node: string) {
    const pods = await this.list(Pods, { fieldSelector: `spec.nodeName=${node}` });
    return pods.filter((pod) => !isDeleting(pod)).map(({ metadata }) => keyOf(metadata));
  }

  private spawn(args: string[], input = ''): Job {
    const connection = [
      `--kubeconfig=${this.kubeconfig}`,
      `--cache-dir=${join(dirname(this.kubeconfig), 'lab-state', 'kubectl')}`,
    ];
    return this.start([...connection, ...(this.user ? [`--as=${this.user}`] : []), ...args], input);
  }

  private start(args: string[], input: string, env = {}): Job {
    const child = spawn(this.binary, args, { env: { ...process.env, ...env } });
    let output = '';
    let stdout = '';
    let code: number | undefined;
    child.stdin.on('error', () => undefined).end(input);
    child.stdout.on('data', (chunk) => (stdout += chunk));
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
    onTestFinished(() => void child.kill('SIGKILL'));
    return {
      output: () => output,
      code: () => code,
      interrupt: () => child.kill('SIGINT'),
      done: new Promise((resolve) =>
        child.on('close', (status) => resolve({ code: (code = status ?? 130), output, stdout })),
      ),
    };
  }
}

async function succeeded(job: Job) {
  const { code, output, stdout } = await job.done;
  if (code !== 0) throw new Error(`kubectl exited ${code}: ${output}`);
  return stdout;
}

type Workload = KubeObject & { spec?: { replicas?: number }; status?: Record<string, number | undefined> };

function isUp({ kind, spec, status = {} }: Workload) {
  if (kind === 'Pod') return hasCondition({ status }, 'Ready');
  if (kind === 'Job') return !!status.ready;
  if (kind === 'DaemonSet') return !!status.numberReady && status.numberReady === status.desiredNumberScheduled;
  if (kind === 'PodDisruptionBudget') return !!status.expectedPods && status.currentHealthy === status.expectedPods;
  return spec?.replicas === undefined || (status.readyReplicas ?? 0) === spec.replicas;
}

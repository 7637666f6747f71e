import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '../../../src/kube/client';
import { inlineConnection } from '../../../src/kube/connection';
import { AUDIT_FILE, type Site } from '../site';
import { type User, USERS } from '../users';
import { until } from '../wait';
import { Authority } from './certificates';
import { type Endpoint, kubeconfigFor } from './kubeconfig';
import { LOOPBACK } from './ports';
import { type Child, kill } from './processes';
import { GO_ENV, WATCH_CACHE_SIZES, withLaxTimers } from './thrift';

const CONTROLLERS = [
  'clusterrole-aggregation',
  'daemonset',
  'deployment',
  'disruption',
  'garbagecollector',
  'job',
  'namespace',
  'nodelifecycle',
  'persistentvolume-binder',
  'podgc',
  'replicaset',
  'statefulset',
  'taint-eviction-controller',
];
const MASTERS = ['admin', 'system:kube-controller-manager', 'system:kube-scheduler'] as const;
const ACCOUNTS = [...new Set([...MASTERS, ...Object.keys(USERS)])];

const flags = (values: Record<string, string | number | boolean>): string[] =>
  Object.entries(values).map(([name, value]) => `--${name}=${value}`);

/** One etcd serves every cluster, each under a prefix. Returns its URL. */
export async function startEtcd(site: Site): Promise<string> {
  const client = `http://${LOOPBACK}:${await site.ports.next()}`;
  const peer = `http://${LOOPBACK}:${await site.ports.next()}`;
  const args = flags({
    'data-dir': join(site.stateDir, 'etcd'),
    'listen-client-urls': client,
    'advertise-client-urls': client,
    'listen-peer-urls': peer,
    'initial-advertise-peer-urls': peer,
    'initial-cluster': `default=${peer}`,
    'unsafe-no-fsync': true,
    logger: 'zap',
    'log-level': 'error',
  });
  // etcd 3.4 refuses to start on Arm unless it is told to.
  const env = process.arch === 'arm64' ? { ETCD_UNSUPPORTED_ARCH: 'arm64' } : {};
  withLaxTimers(() => site.processes.start('etcd', site.binaries.etcd, args, { ...GO_ENV, ...env }));
  return client;
}

/** A real API server, controller manager and scheduler. */
export class ControlPlane {
  readonly endpoint: Endpoint;
  /** The administrator's. */
  readonly kubeconfigPath: string;
  private readonly tokens = Object.fromEntries(ACCOUNTS.map((user) => [user, randomUUID()]));
  private apiServerArgs: string[] = [];
  private apiServer: Child | undefined;

  private constructor(
    private readonly site: Site,
    readonly name: string,
    readonly authority: Authority,
    port: number,
  ) {
    this.endpoint = { name, server: `https://${LOOPBACK}:${port}`, ca: authority.cert };
    this.kubeconfigPath = join(site.dir, `${name}.kubeconfig`);
    mkdirSync(join(site.stateDir, name));
    writeFileSync(this.kubeconfigPath, this.kubeconfig('admin'), { mode: 0o600 });
  }

  /**
   * Starts the API server only, so that kinds can be installed before the garbage collector looks for them.
   * The requests of `auditedUser` are appended to the lab's audit file.
   */
  static async start(site: Site, name: string, etcd: string, auditedUser?: string): Promise<ControlPlane> {
    const port = await site.ports.next();
    const plane = new ControlPlane(site, name, await Authority.create(name), port);
    const serving = await plane.authority.issue('kubernetes');
    const signingKey = plane.write('service-accounts.key', (await plane.authority.issue('service-accounts')).key);
    const tokens = ACCOUNTS.map((user) => {
      const groups = MASTERS.some((master) => master === user) ? ',system:masters' : '';
      return `${plane.tokens[user]},${user},${user}${groups}\n`;
    });
    plane.apiServerArgs = flags({
      'etcd-servers': etcd,
      'etcd-prefix': `/${name}`,
      'etcd-count-metric-poll-period': 0,
      'bind-address': LOOPBACK,
      'advertise-address': LOOPBACK,
      'secure-port': port,
      'tls-cert-file': plane.write('serving.crt', serving.cert),
      'tls-private-key-file': plane.write('serving.key', serving.key),
      'token-auth-file': plane.write('tokens.csv', tokens.join('')),
      'authorization-mode': 'RBAC',
      'service-account-issuer': 'https://kubernetes.default.svc',
      'service-account-key-file': signingKey,
      'service-account-signing-key-file': signingKey,
      'service-cluster-ip-range': '172.30.0.0/16',
      'endpoint-reconciler-type': 'none',
      // OpenShift checks owner references; the other two need controllers that the lab leaves out.
      'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement',
      'disable-admission-plugins': 'ServiceAccount,StorageObjectInUseProtection',
      'enable-priority-and-fairness': false,
      'allow-privileged': true,
      profiling: false,
      'watch-cache-sizes': WATCH_CACHE_SIZES,
      // Streamed lists need progress notifications that etcd 3.4 lacks.
      'feature-gates': 'WatchList=false',
      ...(auditedUser && plane.auditFlags(auditedUser)),
    });
    await plane.startApiServer();
    return plane;
  }

  kubeconfig(user: User | (typeof MASTERS)[number]): string {
    return kubeconfigFor(this.endpoint, { token: this.tokens[user] ?? '' });
  }

  /** Writes a kubeconfig for each user, and returns their paths. */
  writeUsers(): Record<User, string> {
    const paths = (Object.keys(USERS) as User[]).map((user) => {
      const path = user === 'admin' ? this.kubeconfigPath : join(this.site.dir, `${user}.kubeconfig`);
      writeFileSync(path, this.kubeconfig(user), { mode: 0o600 });
      return [user, path];
    });
    return Object.fromEntries(paths) as Record<User, string>;
  }

  startControllers(): void {
    this.run(
      'kube-controller-manager',
      flags({
        kubeconfig: this.write('controller-manager.kubeconfig', this.kubeconfig('system:kube-controller-manager')),
        controllers: CONTROLLERS.join(','),
        'leader-elect': false,
        'secure-port': 0,
        'kube-api-qps': 1000,
        'kube-api-burst': 1000,
        'node-monitor-period': '1s',
        'node-eviction-rate': 10,
        // The simulated kubelets report their own deaths sooner; this way a busy machine causes none.
        'node-monitor-grace-period': '10m',
      }),
    );
    const kubeconfig = this.write('scheduler.kubeconfig', this.kubeconfig('system:kube-scheduler'));
    const config = {
      apiVersion: 'kubescheduler.config.k8s.io/v1',
      kind: 'KubeSchedulerConfiguration',
      clientConnection: { kubeconfig, qps: 1000, burst: 1000 },
      leaderElection: { leaderElect: false },
      podMaxBackoffSeconds: 1,
    };
    this.run(
      'kube-scheduler',
      flags({ config: this.write('scheduler.json', JSON.stringify(config)), 'secure-port': 0 }),
    );
  }

  async restartApiServer(): Promise<void> {
    if (this.apiServer) await kill(this.apiServer);
    await this.startApiServer();
  }

  private auditFlags(user: string): Record<string, string | number> {
    const rules = [{ level: 'Metadata', users: [user] }];
    const policy = { apiVersion: 'audit.k8s.io/v1', kind: 'Policy', omitStages: ['RequestReceived'], rules };
    return {
      'audit-policy-file': this.write('audit-policy.json', JSON.stringify(policy)),
      'audit-log-path': join(this.site.dir, AUDIT_FILE),
      'audit-log-maxsize': 0,
    };
  }

  private async startApiServer(): Promise<void> {
    const child = (this.apiServer = this.run('kube-apiserver', this.apiServerArgs));
    const client = new Client(inlineConnection(this.kubeconfig('admin')));
    const isReady = (): Promise<boolean> =>
      // The answer is plain text, which the client fails to parse only after a status of 200.
      client.request('GET', '/readyz').then(
        () => true,
        (error: unknown) => error instanceof SyntaxError,
      );
    await until(`the API server of ${this.name}`, async () => !child.running || isReady(), { intervalMs: 250 });
    client.close();
    if (child.running) return;
    const lastWords = readFileSync(child.logFile, 'utf8').trim().split('\n').at(-1);
    throw new Error(`The API server of ${this.name} exited: ${lastWords} (see ${child.logFile})`);
  }

  private run(program: `kube-${'apiserver' | 'controller-manager' | 'scheduler'}`, args: string[]): Child {
    const { processes, binaries } = this.site;
    return withLaxTimers(() => processes.start(`${this.name}-${program}`, binaries[program], args, GO_ENV));
  }

  private write(file: string, text: string): string {
    const path = join(this.site.stateDir, this.name, file);
    writeFileSync(path, text, { mode: 0o600 });
    return path;
  }
}

import { connect, createServer } from 'node:net';
import { ConfigMaps, type Pod, Pods, Secrets } from '../../../src/api/upstream/kubernetes';
import { isDeleting, type KubeObject } from '../../../src/api/object';
import { messageOf } from '../../../src/kube/errors';
import { listen, LOOPBACK } from '../control-plane/ports';
import type { Kubelets } from '../kubelet/kubelets';
import type { PodRuntime } from '../kubelet/pods';
import { PRODUCT_NAMESPACE } from './chart';
import { Replica } from './replica';

const isController = ({ metadata }: Pod): boolean =>
  metadata.namespace === PRODUCT_NAMESPACE && metadata.labels?.['app.kubernetes.io/component'] === 'controller';

/** A process for each controller pod on a live host, and the Service in front of them. */
export class Replicas {
  private readonly replicas = new Map<string, Replica>();
  private turn = 0;

  constructor(hosts: Kubelets, runtime: PodRuntime, program: (pod: Pod) => string[], onChange: () => void) {
    const { cluster } = hosts;
    const report = (error: unknown): void => cluster.site.log(`controller: ${messageOf(error)}`);
    const of = ({ metadata }: Pod): Replica | undefined => this.replicas.get(metadata.uid);
    const wakeKubelet = runtime.house({
      isStarting: (pod) => isController(pod) && !of(pod)?.ready,
      isRunning: (pod) => of(pod)?.child?.running ?? false,
    });

    const start = (pod: Pod): void => {
      const replica = new Replica(cluster, pod, program(pod), () => {
        wakeKubelet(pod.metadata);
        onChange();
      });
      this.replicas.set(pod.metadata.uid, replica);
      void replica
        .run()
        .catch(report)
        .then(() => {
          this.replicas.delete(pod.metadata.uid);
          setTimeout(() => loop.wake(pod.metadata), 500);
        });
    };

    const loop = cluster.control('controller pods', Pods, async (pod) => {
      if (!isController(pod)) return;
      if (!hosts.isPowered(pod.spec.nodeName)) return void of(pod)?.end('SIGKILL');
      if (!isDeleting(pod)) return void (of(pod) ?? start(pod));
      const grace = cluster.remaining(pod, 'grace', (pod.metadata.deletionGracePeriodSeconds ?? 0) * 1000);
      of(pod)?.end(grace ? 'SIGTERM' : 'SIGKILL');
      return grace || undefined;
    });
    hosts.onChange(() => loop.wakeAll());
    cluster.cache(Pods).onChange((pod, _previous, deleted) => deleted && of(pod)?.end('SIGKILL'));

    const remount = ({ metadata }: KubeObject): void => {
      if (metadata.namespace === PRODUCT_NAMESPACE) for (const replica of this.list()) replica.mount().catch(report);
    };
    cluster.cache(Secrets).onChange(remount);
    cluster.cache(ConfigMaps).onChange(remount);
  }

  list(): Replica[] {
    return [...this.replicas.values()];
  }

  /** As with kube-proxy, a connection stays with its replica when that turns unready. Returns the port. */
  serve(): Promise<number> {
    return listen(
      createServer({ noDelay: true }, (client) => {
        const ready = this.list().filter((replica) => replica.ready && !replica.ending);
        const replica = ready[this.turn++ % ready.length];
        if (!replica) return void client.resetAndDestroy();
        const server = connect({ host: LOOPBACK, port: replica.webhookPort, noDelay: true });
        client.on('error', () => server.destroy()).pipe(server);
        server.on('error', () => client.destroy()).pipe(client);
      }),
    );
  }
}

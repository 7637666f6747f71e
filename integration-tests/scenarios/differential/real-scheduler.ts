import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { type Pod, Pods } from '../../../src/api/upstream/kubernetes';
import { conditionOf } from '../../../src/api/object';
import { Client } from '../../../src/kube/client';
import { inlineConnection } from '../../../src/kube/connection';
import { findBinaries } from '../../lab/control-plane/binaries';
import { ControlPlane, startEtcd } from '../../lab/control-plane/control-plane';
import { LOOPBACK } from '../../lab/control-plane/ports';
import { kill } from '../../lab/control-plane/processes';
import { openSite, type Site } from '../../lab/site';
import { until } from '../../lab/wait';

export interface Verdict {
  /** The nodes that take the pod as they are. */
  fits: string[];
  /** The other nodes, where they would take it once pods of lower priority had made way. */
  preempts: string[];
  message?: string;
}

interface ExtenderCall {
  Pod: Pod;
  NodeNames?: string[];
  NodeNameToMetaVictims?: Record<string, unknown>;
}

/** An API server of the lab's with no controllers, and a kube-scheduler that is asked but never gets to bind. */
export class RealScheduler {
  private constructor(
    private readonly site: Site,
    private readonly plane: ControlPlane,
    readonly client: Client,
  ) {}

  static async start() {
    const site = await openSite(
      process.cwd(),
      mkdtempSync(join(tmpdir(), 'guest-drain-scheduler-')),
      await findBinaries(),
    );
    const plane = await ControlPlane.start(site, 'scheduler', await startEtcd(site));
    const options = { signal: site.signal, timeoutMs: 60_000 };
    return new RealScheduler(site, plane, new Client(inlineConnection(plane.kubeconfig('admin')), options));
  }

  async stop() {
    await this.site.close();
    rmSync(this.site.dir, { recursive: true });
  }

  /**
   * The verdict on each unscheduled pod, by UID. An extender hears which nodes passed the filters and where preemption
   * would work, and refuses them all. The scheduler starts only now, so that none of its caches can be behind.
   */
  async verdicts() {
    const verdicts = new Map<string, Verdict>();
    const verdictOn = ({ metadata: { uid } }: Pod) =>
      verdicts.get(uid) ?? verdicts.set(uid, { fits: [], preempts: [] }).get(uid)!;

    const extender = createServer(async (request, response) => {
      const call = (await json(request).catch(() => undefined)) as ExtenderCall | undefined;
      if (call?.NodeNames) verdictOn(call.Pod).fits = call.NodeNames;
      if (call?.NodeNameToMetaVictims) verdictOn(call.Pod).preempts = Object.keys(call.NodeNameToMetaVictims);
      const refused = Object.fromEntries((call?.NodeNames ?? []).map((name) => [name, 'passed every filter']));
      response.end(JSON.stringify({ NodeNames: [], FailedAndUnresolvableNodes: refused, NodeNameToMetaVictims: {} }));
    }).listen(0, LOOPBACK);
    await once(extender, 'listening');

    const scheduler = this.run((extender.address() as AddressInfo).port);
    try {
      const judged = async () => {
        if (!scheduler.running) throw new Error('kube-scheduler exited.');
        const pods = await this.client.list(Pods, { fieldSelector: 'spec.nodeName=' });
        return pods.every((pod) => conditionOf(pod, 'PodScheduled')) && pods;
      };
      for (const pod of await until('the scheduler to judge every pod', judged, { intervalMs: 500 })) {
        verdictOn(pod).message = conditionOf(pod, 'PodScheduled')?.message;
      }
      return verdicts;
    } finally {
      await kill(scheduler);
      extender.close().closeAllConnections();
    }
  }

  private run(extenderPort: number) {
    const { site, plane } = this;
    const urlPrefix = `http://${LOOPBACK}:${extenderPort}`;
    const config = join(site.stateDir, 'scheduler.json');
    writeFileSync(
      config,
      JSON.stringify({
        apiVersion: 'kubescheduler.config.k8s.io/v1',
        kind: 'KubeSchedulerConfiguration',
        clientConnection: { kubeconfig: plane.kubeconfigPath, qps: 1000, burst: 1000 },
        leaderElection: { leaderElect: false },
        extenders: [
          { urlPrefix, filterVerb: 'filter', preemptVerb: 'preempt', nodeCacheCapable: true, httpTimeout: '60s' },
        ],
      }),
    );
    return site.processes.start('kube-scheduler', site.binaries['kube-scheduler'], [
      `--config=${config}`,
      '--secure-port=0',
    ]);
  }
}

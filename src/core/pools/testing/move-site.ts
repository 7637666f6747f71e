import { DELETE_MACHINE_ANNOTATION } from '../../../api/upstream/agents';
import { keeperOf } from '../../objects/pods';
import { reachOf } from '../../placement/pod-affinity';
import { DEFAULT_POLICY } from '../../tenants/policy';
import { planMove } from '../move/plan';
import { isFinished } from '../move/snapshot';
import { holds, machine, mergePatch, meta, nodePool, NOW, tenant } from './objects';

const lookup = (list) => ({ list, get: ({ name }) => list().find(({ metadata }) => metadata.name === name) });

export const pod = (name, nodeName, spec = {}, requests = {}) => ({
  metadata: meta(name, 'shop', {
    ownerReferences: [{ apiVersion: 'apps/v1', kind: 'ReplicaSet', name, uid: name, controller: true }],
  }),
  spec: { nodeName, containers: [{ resources: { requests } }], ...spec },
  status: { phase: 'Running', conditions: holds('Ready') },
});

/** A KubeVirt tenant with pools `old` and `new`, and a Cluster API that acts only when a test tells it to. */
export class MoveSite {
  now = NOW;
  tenant = tenant('KubeVirt');
  nodes = [];
  pods = [];
  volumes = [];
  budgets = [];
  replicators = [];
  jobs = [];
  attachments = [];
  maintenances = [];
  freeServers = [];
  removed = [];
  evicted = [];
  count = 0;

  constructor(spec = {}, source = {}, target = {}) {
    const pool = (name, replicas, own) => ({
      nodePool: nodePool(name, 'KubeVirt', { replicas: own.autoScaling ? undefined : replicas, ...own }),
      machines: [],
    });
    this.source = pool('old', 3, source);
    this.target = pool('new', 1, target);
    this.move = {
      metadata: meta('move', 'clusters'),
      spec: { from: 'old', to: 'new', nodes: 2, targetTimeout: '1h', ...spec },
    };
    for (const into of [this.source, this.source, this.source, this.target]) this.addMachine(into);
    this.join();
  }

  get machines() {
    return [...this.source.machines, ...this.target.machines];
  }

  snapshot() {
    const none = lookup(() => []);
    const cluster = {
      nodes: lookup(() => this.nodes),
      pods: lookup(() => this.pods),
      daemonSets: lookup(() => []),
      volumes: lookup(() => this.volumes),
      claims: { get: ({ name }) => ({ spec: { volumeName: name } }) },
      podsOn: (name) => this.pods.filter(({ spec }) => spec.nodeName === name),
      podsIn: (name) => this.pods.filter(({ metadata }) => metadata.namespace === name),
      podsOf: (uid) => this.pods.filter((one) => keeperOf(one)?.uid === uid),
      podsRepellingIn: (reach) => this.pods.filter((one) => reachOf(one) === reach),
      budgetsIn: (name) => this.budgets.filter(({ metadata }) => metadata.namespace === name),
      namespaces: none,
      storageClasses: none,
      csiNodes: none,
      attachments: lookup(() => this.attachments),
      workloads: {
        jobs: lookup(() => this.jobs),
        replicators: () => this.replicators,
        replicator: (_, { uid }) => this.replicators.find(({ metadata }) => metadata.uid === uid),
      },
    };
    const management = {
      namespaces: none,
      policies: none,
      machinesIn: () => this.machines,
      unfinishedMaintenances: () => this.maintenances,
    };
    const settings = { policyDefaults: DEFAULT_POLICY, retention: { previews: 3_600_000 } };
    const access = { state: 'Connected', cluster };
    return { ...this, status: this.move.status ?? {}, management, settings, moves: [this.move], access };
  }

  /** As the driver does: the status, then the claim and the steps. A crash loses all but the first `writes` of those. */
  reconcile({ writes = Infinity } = {}) {
    if (isFinished(this.move)) return;
    const { status, claim = [], steps } = planMove(this.snapshot());
    this.move = { ...this.move, status };
    for (const step of [...claim, ...steps].slice(0, writes)) {
      if (step.do === 'Evict') {
        this.evict(step.evictions.map(({ pod }) => pod));
        continue;
      }
      const object = step.pool?.nodePool ?? step.machine ?? step.node ?? step.pod;
      Object.assign(object, mergePatch(object, step.patch));
    }
  }

  evict(pods) {
    this.evicted.push(...pods.map(({ metadata }) => metadata.name));
    this.pods = this.pods.filter((one) => !pods.includes(one));
  }

  crash() {
    this.reconcile({ writes: 1 });
  }

  crashBeforeSteps() {
    this.reconcile({ writes: 0 });
  }

  addMachine(pool) {
    pool.machines.push(machine(`${pool.nodePool.metadata.name}-${++this.count}`));
  }

  scale() {
    for (const pool of [this.source, this.target]) {
      const live = pool.machines.filter(({ metadata }) => !metadata.deletionTimestamp);
      const { replicas = live.length } = pool.nodePool.spec;
      const marked = live.filter(({ metadata }) => metadata.annotations?.[DELETE_MACHINE_ANNOTATION]);
      const surplus = [...new Set([...marked, ...live.toReversed()])].slice(0, Math.max(0, live.length - replicas));
      for (const { metadata } of surplus) metadata.deletionTimestamp = '2026-03-01T12:00:00Z';
      for (let missing = replicas - live.length; missing > 0; missing--) this.addMachine(pool);
    }
  }

  join() {
    for (const one of this.machines.filter(({ status, metadata }) => !status.nodeRef && !metadata.deletionTimestamp)) {
      const { name } = one.metadata;
      one.status = machine(name, undefined, name).status;
      this.nodes.push({
        metadata: meta(name, undefined, { labels: { 'kubernetes.io/hostname': name } }),
        spec: { providerID: `kubevirt://${name}` },
        status: { conditions: holds('Ready'), allocatable: { cpu: '2', memory: '8Gi', pods: '110' } },
      });
    }
  }

  remove() {
    for (const pool of [this.source, this.target]) {
      this.removed.push(
        ...pool.machines.filter(({ metadata }) => metadata.deletionTimestamp).map(({ metadata }) => metadata.name),
      );
      pool.machines = pool.machines.filter(({ metadata }) => !metadata.deletionTimestamp);
    }
    this.nodes = this.nodes.filter(({ metadata }) => !this.removed.includes(metadata.name));
  }

  settle(acts = ['reconcile', 'scale', 'join', 'remove']) {
    for (let round = 0; round < 40; round++) for (const act of acts) this[act]();
    return this.move.status;
  }
}

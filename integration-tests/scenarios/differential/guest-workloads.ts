import { Jobs } from '../../lab/kinds';
import { budget, type Built, deployment, pod, statefulSet, type Workload } from '../../lab/fixture/workloads';
import { ObjectDice } from './dice';

export const NAMESPACE = 'generated';
/** A pod under two budgets. Kubernetes keeps the count of only one of them current. */
export const OVERLAPPED = 'overlapped';
const HOSTNAME = 'kubernetes.io/hostname';
const GUESTS = 3;

/** A workload whose pods begin in the same places in every tenant. */
export interface Generated {
  name: string;
  replicas: number;
  /** How many begin on the guest that is drained. */
  onGuest: number;
  /** Whether a controller makes new pods for those that are evicted. */
  isReplaced: boolean;
  /** Its budget is shut until that workload has left the guest, as a storage operator would keep it. */
  opensAfter?: string;
  objects: Built[];
}

interface Shape {
  replicas: number;
  onGuest: number;
  /** Whether a replacement becomes Ready on another guest. */
  moves: boolean;
  workload: Partial<Workload>;
}

class Generator extends ObjectDice {
  constructor(
    seed: number,
    private readonly guest: string,
  ) {
    super(`drain ${seed}`);
  }

  shapes(name: string) {
    const { guest: node } = this;
    const term = { topologyKey: HOSTNAME, labelSelector: { matchLabels: { app: name } } };
    const apart = { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } };
    const spread = (nodeTaintsPolicy: string) => ({
      topologySpreadConstraints: [{ ...term, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', nodeTaintsPolicy }],
    });
    const tolerations = [this.pick([{}, { effect: 'NoSchedule' }, { key: 'node.kubernetes.io/unschedulable' }])].map(
      (toleration) => ({ operator: 'Exists', ...toleration }),
    );
    const count = this.pick([1, 2, 2]);
    const here = (moves: boolean, workload: Partial<Workload>) => ({
      replicas: count,
      onGuest: count,
      moves,
      workload,
    });
    const everywhere = (onGuest: number, moves: boolean, spec: object) => ({
      replicas: onGuest * GUESTS,
      onGuest,
      moves,
      workload: { spec },
    });
    return {
      tolerant: { ...here(false, { node, spec: { tolerations } }), replicas: 2, onGuest: 2 },
      spread: everywhere(count, false, spread('Ignore')),
      plain: here(true, { node }),
      slow: here(true, { node, faults: { 'ready-after': '2s', 'stop-after': '2s' } }),
      pinned: here(false, { spec: { nodeSelector: { [HOSTNAME]: node } } }),
      named: here(false, { spec: { nodeName: node } }),
      unready: here(false, { node, faults: { 'ready-after': 'never' } }),
      apart: everywhere(1, false, apart),
      'tolerant-apart': everywhere(1, false, { ...apart, tolerations }),
      'yielding-spread': everywhere(count, true, spread('Honor')),
    } satisfies Record<string, Shape>;
  }

  /** A tight budget spares one pod fewer than the drain needs. */
  replicated(shapeName: ShapeName, isTight: boolean): Generated {
    const name = isTight ? `tight-${shapeName}` : shapeName;
    const { replicas, onGuest, moves, workload: own } = this.shapes(name)[shapeName] as Shape;
    const workload = this.workload(name, { ...own, replicas });
    const spared = (moves ? 1 : onGuest) - Number(isTight);
    const alwaysAllow = !isTight && (shapeName === 'unready' || this.chance(20));
    const limit = {
      ...this.limit(spared, replicas),
      ...(alwaysAllow && { unhealthyPodEvictionPolicy: 'AlwaysAllow' }),
    };
    const objects = [this.pick([deployment, deployment, statefulSet])(workload)];
    if (isTight || this.chance(75)) objects.push(budget(workload, limit));
    return { name, replicas, onGuest, isReplaced: true, objects };
  }

  bare(name: string, own: Partial<Workload>, ...limits: Parameters<typeof budget>[1][]): Generated {
    const workload = this.workload(name, { node: this.guest, ...own });
    const budgets = limits.map((limit, index): Built => {
      const [kind, manifest] = budget(workload, limit);
      return [kind, { ...manifest, metadata: { ...manifest.metadata, name: `${name}-${index}` } }];
    });
    return { name, replicas: 1, onGuest: 1, isReplaced: false, objects: [pod(workload), ...budgets] };
  }

  job(name: string, faults: Workload['faults']): Generated {
    const [, { metadata, spec }] = deployment(
      this.workload(name, { node: this.guest, faults, spec: { restartPolicy: 'Never' } }),
    );
    const { template } = spec as { template: object };
    return { name, replicas: 1, onGuest: 1, isReplaced: false, objects: [[Jobs, { metadata, spec: { template } }]] };
  }

  /** The client is mostly critical and the helper mostly not: the reverse of the order that a drain prefers. */
  helperAndClient(): Generated[] {
    const one = (name: string, criticalPercent: number) => {
      const workload = this.workload(name, { node: this.guest }, criticalPercent);
      return { name, replicas: 1, onGuest: 1, isReplaced: true, objects: [deployment(workload)] };
    };
    const helper = one('helper', 20);
    helper.objects.push(budget({ namespace: NAMESPACE, name: 'helper' }, { minAvailable: 1 }));
    return [{ ...helper, opensAfter: 'client' }, one('client', 80)];
  }

  private workload(name: string, own: Partial<Workload>, criticalPercent = 20): Workload {
    const priorityClassName = this.maybe(criticalPercent, () =>
      this.pick(['system-cluster-critical', 'system-node-critical']),
    );
    const volumes = this.maybe(25, () => [{ name: 'scratch', emptyDir: {} }]);
    return { ...own, namespace: NAMESPACE, name, spec: { priorityClassName, volumes, ...own.spec } };
  }

  /** Kubernetes rounds both percentages up. */
  private limit(spared: number, replicas: number) {
    const percent = (count: number) => `${Math.floor((100 * count) / replicas)}%`;
    const kept = replicas - spared;
    return this.pick([
      { maxUnavailable: spared },
      { maxUnavailable: percent(spared) },
      { minAvailable: kept },
      { minAvailable: percent(kept) },
    ]);
  }
}

type ShapeName = keyof ReturnType<Generator['shapes']>;

/** A drain that cannot end shows little about the other workloads, so only odd seeds get a cause, each the next. */
export function generateWorkloads(seed: number, guest: string): Generated[] {
  const dice = new Generator(seed, guest);
  const shapes = Object.keys(dice.shapes('')) as ShapeName[];
  const finishes = { 'complete-after': '1s' };
  const usual = [
    ...shapes.map((shape) => [dice.replicated(shape, false)]),
    dice.helperAndClient(),
    [dice.bare('bare', {}, ...dice.some(0, 1, () => ({ minAvailable: 0 })))],
    [dice.bare('finished', { faults: finishes }, ...dice.some(0, 1, () => ({ minAvailable: 1 })))],
    [dice.job('running-job', {})],
    [dice.job('finished-job', finishes)],
  ];
  const causes = [
    ...shapes.map((shape) => dice.replicated(shape, true)),
    dice.bare('uncounted', {}, { maxUnavailable: 1 }),
    dice.bare(OVERLAPPED, {}, { minAvailable: 0 }, { minAvailable: 0 }),
  ];
  return [
    ...usual.filter(() => dice.chance(75)).flat(),
    ...(seed % 2 ? [causes[((seed - 1) / 2) % causes.length]!] : []),
  ];
}

import { onTestFinished } from 'vitest';
import { type Pod, type PodDisruptionBudget, PodDisruptionBudgets, Pods } from '../../../src/api/upstream/kubernetes';
import { conditionOf, hasCondition, isDeleting, keyOf } from '../../../src/api/object';
import { matchesLabels } from '../../../src/core/objects/selectors';
import { Cache } from '../../../src/kube/cache';
import { pathOf } from '../../../src/kube/client';
import { hasCode } from '../../../src/kube/errors';
import { hasFault } from '../../lab/faults';
import { isFinished, isWorkload, staysOnNode } from '../../lab/kubelet/pod-state';
import { until } from '../../lab/wait';
import type { Worker } from '../support';
import { type Generated, generateWorkloads, NAMESPACE, OVERLAPPED } from './guest-workloads';

const isReady = (pod: Pod) => hasCondition(pod, 'Ready') && !isDeleting(pod);

function hasSettled(pod: Pod) {
  if (isDeleting(pod)) return false;
  if (isFinished(pod) || conditionOf(pod, 'PodScheduled')?.status === 'False') return true;
  if (hasFault(pod, 'complete-after', '1s')) return false;
  return hasFault(pod, 'ready-after', 'never') ? pod.status?.phase === 'Running' : isReady(pod);
}

/** A guest with generated workloads, and what a drain does to them, as the tenant's API server tells it. */
export class WatchedGuest {
  private readonly pods: Cache<Pod>;
  private readonly budgets: Cache<PodDisruptionBudget>;
  /** By UID. Nothing but a drain removes pods here, so each stands for an accepted eviction. */
  private readonly removed = new Map<string, Pod>();
  private originals: Pod[] = [];

  private constructor(
    readonly worker: Worker,
    readonly workloads: Generated[],
  ) {
    this.pods = new Cache(worker.guest, Pods);
    this.budgets = new Cache(worker.guest, PodDisruptionBudgets);
  }

  static async create(worker: Worker, seed: number) {
    const guest = new WatchedGuest(worker, generateWorkloads(seed, worker.name));
    const { pods, budgets, workloads, removed } = guest;
    const watching = new AbortController();
    onTestFinished(() => watching.abort());
    await worker.guest.add(...workloads.flatMap(({ objects }) => objects));
    await Promise.all([pods.start(watching.signal), budgets.start(watching.signal)]);
    const misplaced = () =>
      workloads.filter(({ name, onGuest }) => guest.onGuest(guest.podsOf(name)).length !== onGuest);
    await until(
      () =>
        `the workloads to start on ${worker.name} (misplaced: ${misplaced().map(({ name }) => name)}; unsettled: ${guest.unsettled()})`,
      () => misplaced().length === 0 && guest.isAtRest(),
      { timeoutMs: 90_000 },
    );
    guest.originals = guest.onGuest(pods.list()).filter((pod) => !staysOnNode(pod));
    pods.onChange((pod, _, deleted) => (deleted || isDeleting(pod)) && removed.set(pod.metadata.uid, pod));
    return guest;
  }

  /** The pods that were there before the drain and still are. */
  remaining() {
    return this.originals.filter(({ metadata }) => this.pods.get(metadata)?.metadata.uid === metadata.uid);
  }

  evictionsOf(name: string) {
    return this.podsOf(name, [...this.removed.values()]).length;
  }

  /** kubectl lists the pods once, so it never evicts any of these. */
  evictedNewcomers() {
    const known = new Set(this.originals.map(({ metadata }) => metadata.uid));
    return [...this.removed.values()]
      .filter(({ metadata }) => !known.has(metadata.uid))
      .map((pod) => keyOf(pod.metadata));
  }

  /** Plays the storage operator. */
  async openBudgets() {
    for (const { metadata } of this.budgetsToOpen()) {
      this.budgets.absorb(await this.worker.guest.patch(PodDisruptionBudgets, metadata, { spec: { minAvailable: 0 } }));
    }
  }

  /**
   * A budget that missed a StatefulSet's pod going takes the replacement, which has the same name, for the evicted pod.
   * Kubernetes corrects that after two minutes, and this at once.
   */
  async forgetReplacedPods() {
    const originals = new Set(this.originals.map(({ metadata }) => metadata.uid));
    for (const { metadata, status } of this.budgets.list()) {
      for (const name of Object.keys(status?.disruptedPods ?? {})) {
        const pod = this.pods.get({ namespace: metadata.namespace, name });
        if (!pod || originals.has(pod.metadata.uid)) continue;
        await this.worker.guest.patch(
          PodDisruptionBudgets,
          metadata,
          { status: { disruptedPods: { [name]: null } } },
          'status',
        );
      }
    }
  }

  /** The pods that are on their way in or out, and the workloads that lack some. */
  unsettled() {
    const pods = this.pods.list().filter((pod) => !hasSettled(pod));
    const short = this.workloads.filter(
      ({ name, replicas, isReplaced }) => isReplaced && this.podsOf(name).length !== replicas,
    );
    return [...pods.map(({ metadata }) => keyOf(metadata)), ...short.map(({ name }) => name)];
  }

  /** At rest, and the API server would refuse every eviction that is left: no amount of waiting changes that. */
  async isStuck() {
    const remaining = this.remaining();
    if (remaining.length === 0 || !this.isAtRest()) return false;
    const refusals = await Promise.all(remaining.map((pod) => this.wouldRefuse(pod)));
    return refusals.every(Boolean) && this.isAtRest();
  }

  /** The budgets that could not spare the replacements that have come back to the guest. */
  overdrawnBudgets() {
    const remaining = new Set(this.remaining().map(({ metadata }) => metadata.uid));
    const hasReturned = (pod: Pod) => isWorkload(pod) && !remaining.has(pod.metadata.uid);
    const isOverdrawn = (budget: PodDisruptionBudget) => {
      const healthy = this.healthyUnder(budget);
      const returned = this.onGuest(healthy).filter(hasReturned);
      return returned.length > 0 && healthy.length - returned.length < budget.status!.desiredHealthy;
    };
    return this.budgets
      .list()
      .filter(isOverdrawn)
      .map(({ metadata }) => keyOf(metadata));
  }

  /** Every pod has settled, and every budget has counted that. */
  private isAtRest() {
    const isCounted = (budget: PodDisruptionBudget) =>
      budget.status?.observedGeneration === budget.metadata.generation &&
      budget.status?.currentHealthy === this.healthyUnder(budget).length;
    return (
      this.unsettled().length === 0 &&
      this.budgets.list().every((budget) => budget.metadata.name.startsWith(OVERLAPPED) || isCounted(budget)) &&
      this.budgetsToOpen().length === 0
    );
  }

  private budgetsToOpen() {
    return this.workloads
      .filter(({ opensAfter }) => opensAfter && this.onGuest(this.podsOf(opensAfter)).length === 0)
      .flatMap(({ name }) => this.budgets.get({ namespace: NAMESPACE, name }) ?? [])
      .filter(({ spec }) => spec?.minAvailable !== 0);
  }

  private async wouldRefuse({ metadata: { namespace, name } }: Pod) {
    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { namespace, name } };
    const path = `${pathOf(Pods, eviction.metadata)}/eviction?dryRun=All`;
    // Overlapping budgets are refused with 500.
    return this.worker.guest.request('POST', path, eviction).then(
      () => false,
      (error) => hasCode(error, 429) || hasCode(error, 500),
    );
  }

  private healthyUnder({ metadata, spec }: PodDisruptionBudget) {
    return this.pods
      .list()
      .filter((pod) => pod.metadata.namespace === metadata.namespace && isReady(pod))
      .filter((pod) => matchesLabels(spec?.selector, pod.metadata.labels));
  }

  private podsOf(name: string, pods = this.pods.list()) {
    return pods.filter(({ metadata }) => metadata.namespace === NAMESPACE && metadata.labels?.app === name);
  }

  private onGuest(pods: Pod[]) {
    return pods.filter(({ spec }) => spec.nodeName === this.worker.name);
  }
}

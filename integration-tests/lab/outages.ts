import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Deployments, type LabelSelector, type Pod, Pods } from '../../src/api/upstream/kubernetes';
import { controllerOf, hasCondition, isDeleting, type KubeObject, type Resource } from '../../src/api/object';
import type { Store } from '../../src/kube/store';
import { ReplicaSets, StatefulSets } from './kinds';
import { startedUnder } from './kubelet/pod-state';
import { selects } from './selectors';
import { OUTAGES_FILE, type Site } from './site';
import type { Tenant } from './world';

/** A spell in which a workload that had a Ready pod had none. */
export interface Outage {
  tenant: string;
  namespace: string;
  kind: string;
  name: string;
  from: string;
  /** Both are null while the workload is still down. */
  until: string | null;
  seconds: number | null;
}

type Workload = KubeObject & { spec?: { replicas?: number; selector?: LabelSelector } };

/** What the witness looks at in one tenant. */
export interface View {
  tenant: string;
  pods: Store<Pod>;
  workloads: Map<string, Store<Workload>>;
  /** Undefined while the machine is off. */
  bootOf(node: string): string | undefined;
  onPowerChange(listener: (node: string) => void): void;
}

export function viewOf({ name, cluster, kubelets }: Tenant): View {
  const kinds: Resource<Workload>[] = [Deployments, StatefulSets, ReplicaSets];
  return {
    tenant: name,
    pods: cluster.cache(Pods),
    workloads: new Map(kinds.map((resource) => [resource.kind, cluster.cache(resource)])),
    bootOf: (node) => kubelets.bootOf(node),
    onPowerChange: (listener) => kubelets.onChange(listener),
  };
}

/** A Service drops a pod as soon as it is terminating, whatever its condition says. */
const isEndpoint = (pod: Pod | undefined): pod is Pod => hasCondition(pod, 'Ready') && !isDeleting(pod);

const revisionOf = ({ metadata }: KubeObject): number => Number(metadata.resourceVersion);

/** Sees the outages of tenants' workloads. It knows nothing of the product. */
export class OutageWitness {
  private outages: Outage[] = [];
  /** These two are by the workload's UID. */
  private readonly up = new Set<string>();
  private readonly down = new Map<string, { outage: Outage; revision: number }>();

  /** `publish` gets all outages, in the order in which they began, whenever one changes. */
  constructor(private readonly publish: (outages: Outage[]) => void) {}

  watch(view: View): void {
    const podsIn = view.pods.index(({ metadata }) => metadata.namespace);
    const podsOn = view.pods.index(({ spec }) => spec.nodeName);
    const serves = (pod: Pod): boolean => isEndpoint(pod) && startedUnder(pod, view.bootOf(pod.spec.nodeName ?? ''));

    for (const [kind, store] of view.workloads) {
      // A ReplicaSet counts only if it is no Deployment's.
      const isWanted = (workload: Workload): boolean =>
        !isDeleting(workload) && workload.spec?.replicas !== 0 && controllerOf(workload)?.kind !== Deployments.kind;
      const wantedIn = store.index((workload) => (isWanted(workload) ? workload.metadata.namespace : undefined));

      const judge = (workload: Workload, revision = 0): void => {
        const { uid, namespace = '', name } = workload.metadata;
        if (podsIn(namespace).some((pod) => selects(workload.spec?.selector, pod.metadata.labels) && serves(pod)))
          this.isUp(uid);
        else this.isDown(uid, { tenant: view.tenant, namespace, kind, name }, revision);
      };
      const judgeOwners = (pod: Pod, revision?: number): void => {
        for (const workload of wantedIn(pod.metadata.namespace ?? ''))
          if (selects(workload.spec?.selector, pod.metadata.labels)) judge(workload, revision);
      };

      store.onChange((workload, previous, deleted) => {
        if (!deleted && isWanted(workload)) return judge(workload);
        // A deletion that only a fresh list has shown has no revision of its own.
        this.isUnwanted(workload.metadata.uid, workload === previous ? Infinity : revisionOf(workload));
      });
      view.pods.onChange((pod, previous) => {
        for (const state of [previous, pod].filter(isEndpoint)) judgeOwners(state, revisionOf(pod));
      });
      view.onPowerChange((node) => podsOn(node).forEach((pod) => judgeOwners(pod)));
      for (const workload of store.list().filter(isWanted)) judge(workload);
    }
  }

  forget(): void {
    this.down.clear();
    this.publish((this.outages = []));
  }

  private isUp(uid: string): void {
    this.up.add(uid);
    this.end(uid);
  }

  private isDown(uid: string, subject: Omit<Outage, 'from' | 'until' | 'seconds'>, revision: number): void {
    if (!this.up.delete(uid)) return;
    const outage = { ...subject, from: new Date().toISOString(), until: null, seconds: null };
    this.down.set(uid, { outage, revision });
    this.outages.push(outage);
    this.publish(this.outages);
  }

  /** Pods and workloads arrive by separate watches, so etcd's revisions tell whether the pod went first. */
  private isUnwanted(uid: string, revision: number): void {
    this.up.delete(uid);
    const spell = this.down.get(uid);
    if (spell && revision < spell.revision) this.outages = this.outages.filter((outage) => outage !== spell.outage);
    this.end(uid);
  }

  private end(uid: string): void {
    const { outage } = this.down.get(uid) ?? {};
    if (!outage) return;
    this.down.delete(uid);
    outage.until = new Date().toISOString();
    outage.seconds = (Date.parse(outage.until) - Date.parse(outage.from)) / 1000;
    this.publish(this.outages);
  }
}

/** A spell has its line from the start, so the file is replaced and not appended to. */
export function writeOutages({ dir, stateDir, signal }: Site, outages: Outage[]): void {
  if (signal.aborted) return;
  const draft = join(stateDir, OUTAGES_FILE);
  writeFileSync(draft, outages.map((outage) => `${JSON.stringify(outage)}\n`).join(''));
  renameSync(draft, join(dir, OUTAGES_FILE));
}

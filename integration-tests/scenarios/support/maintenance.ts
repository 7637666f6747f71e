import { expect } from 'vitest';
import { Events } from '../../../src/api/kubernetes';
import {
  type GuestMaintenance,
  GuestMaintenances,
  type HostMaintenance,
  HostMaintenances,
  MaintenancePolicies,
  type MaintenancePolicy,
} from '../../../src/api/maintenance';
import { hasCondition, type KubeObject, type Ref, type Resource } from '../../../src/api/object';
import { eventually, type Lab, type TestCluster, type Worker } from '.';

/** A request that has been created, to watch, change and end. */
class Request<T extends HostMaintenance | GuestMaintenance> {
  constructor(
    private readonly cluster: TestCluster,
    private readonly resource: Resource<T>,
    readonly ref: Ref,
  ) {}

  async status(): Promise<NonNullable<T['status']>> {
    return (await this.cluster.get(this.resource, this.ref)).status ?? {};
  }

  shows(what: string, test: (status: NonNullable<T['status']>) => unknown) {
    return eventually(`${this.ref.name} to show ${what}`, async () => {
      const status = await this.status();
      return Boolean(test(status)) && status;
    });
  }

  reaches = (phase: string) => this.shows(phase, (status) => status.phase === phase);

  meets = (condition: string) => this.shows(condition, (status) => hasCondition({ status }, condition));

  async isBlockedBy(reason: string) {
    const { blockers } = await this.shows(reason, ({ blockers }) => blockers?.some((one) => one.reason === reason));
    return blockers!.find((one) => one.reason === reason)!;
  }

  change(spec: Partial<T['spec']>, client = this.cluster) {
    return client.patch(this.resource, this.ref, { spec });
  }

  /** Deletes it, and waits until it has gone. */
  async end() {
    await this.cluster.delete(this.resource, this.ref);
    await eventually(`${this.ref.name} to go`, async () => !(await this.cluster.find(this.resource, this.ref)));
  }
}

let serial = 0;

export async function maintainHost(lab: Lab, nodeName: string, spec: Partial<HostMaintenance['spec']> = {}) {
  const ref = { name: `${nodeName}-${++serial}` };
  await lab.management.create(HostMaintenances, { metadata: ref, spec: { nodeName, reason: 'Firmware', ...spec } });
  return new Request(lab.management, HostMaintenances, ref);
}

export async function maintain(lab: Lab, { ref: vm }: { ref: Ref }, spec: Partial<GuestMaintenance['spec']> = {}) {
  const ref = { namespace: vm.namespace, name: `${vm.name}-${++serial}` };
  await lab.management.create(GuestMaintenances, { metadata: ref, spec: { virtualMachineName: vm.name, ...spec } });
  return new Request(lab.management, GuestMaintenances, ref);
}

/** Returns once the leader has taken it in. */
export async function setPolicy(lab: Lab, tenant: string, spec: MaintenancePolicy['spec']) {
  const ref = { namespace: 'clusters', name: tenant };
  const { apiVersion, kind } = MaintenancePolicies;
  await lab.management.applyText({ apiVersion, kind, metadata: ref, spec });
  return eventually('the policy to be in force', async () => {
    const policy = await lab.management.get(MaintenancePolicies, ref);
    return policy.status?.observedGeneration === policy.metadata.generation && policy;
  });
}

export async function eventsOf(cluster: TestCluster, { metadata }: KubeObject) {
  const events = await cluster.list(Events, { fieldSelector: `involvedObject.uid=${metadata.uid}` });
  return events.filter(({ source }) => source?.component === 'guest-drain');
}

export const allMaintenances = (lab: Lab) => lab.management.list(GuestMaintenances);

/** The witness saw exactly these moves and no disrupted pod, and nothing of ours is left. */
export async function expectCleanRun(lab: Lab, moves: string[]) {
  await expect.poll(() => lab.leftovers()).toEqual([]);
  expect(lab.moves()).toEqual(moves);
  expect(lab.disrupted()).toEqual([]);
}

export const reasonsOf = (findings: { reason: string }[] = []) =>
  [...new Set(findings.map(({ reason }) => reason))].sort();

/** Waits until the worker's drain can go no further, because of a budget from `blockDrain`. */
export const isStuck = (worker: Worker) => worker.isBlockedBy('DisruptionBudgetUnsatisfiable');

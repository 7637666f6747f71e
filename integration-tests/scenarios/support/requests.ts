import { type HostMaintenance, HostMaintenances, MaintenancePolicies } from '../../../src/api/maintenance';
import type { TestCluster } from './cluster';
import { eventually } from './eventually';

/** A HostMaintenance that a test has created. */
export class HostRequest {
  private constructor(
    private readonly management: TestCluster,
    readonly name: string,
  ) {}

  static async create(management: TestCluster, nodeName: string, spec: object, name = nodeName) {
    await management.create(HostMaintenances, { metadata: { name }, spec: { nodeName, reason: 'Firmware', ...spec } });
    return new HostRequest(management, name);
  }

  get() {
    return this.management.get(HostMaintenances, { name: this.name });
  }

  reaches(phase: string) {
    return this.until(`be ${phase}`, (request) => request.status?.phase === phase && request);
  }

  isBlockedBy(reason: string) {
    return this.until(`be blocked by ${reason}`, ({ status }) =>
      status?.blockers?.find((one) => one.reason === reason),
    );
  }

  /** Deletes it, and waits until it has given everything back. */
  async end() {
    await this.management.delete(HostMaintenances, { name: this.name });
    await eventually(
      `${this.name} to end`,
      async () => !(await this.management.find(HostMaintenances, { name: this.name })),
    );
  }

  private until<T>(what: string, look: (request: HostMaintenance) => T | false | undefined) {
    return eventually(`HostMaintenance ${this.name} to ${what}`, async () => look(await this.get()));
  }
}

/** Creates or changes a tenant's policy, and waits until the controller has taken it in. */
export async function setPolicy(management: TestCluster, tenant: string, spec: object) {
  const metadata = { namespace: 'clusters', name: tenant };
  if (await management.find(MaintenancePolicies, metadata))
    await management.patch(MaintenancePolicies, metadata, { spec });
  else await management.create(MaintenancePolicies, { metadata, spec });
  await eventually(`the policy of ${tenant}`, async () => {
    const policy = await management.get(MaintenancePolicies, metadata);
    return policy.status?.observedGeneration === policy.metadata.generation;
  });
}

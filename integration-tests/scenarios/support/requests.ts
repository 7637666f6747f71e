import type { GuestMaintenance, HostMaintenance } from '../../../src/api/ours/maintenance';
import type { HostRollout } from '../../../src/api/ours/rollouts';
import { hasCondition, type Ref, type Resource } from '../../../src/api/object';
import type { TestCluster } from './cluster';
import { eventually } from './eventually';

let serial = 0;

/** A request that has been created, to watch, change and end. */
export class Request<T extends HostMaintenance | GuestMaintenance | HostRollout> {
  private constructor(
    private readonly cluster: TestCluster,
    private readonly resource: Resource<T>,
    readonly ref: Ref,
  ) {}

  /** Unless it has a name, it gets one that begins with `target`. */
  static async create<T extends HostMaintenance | GuestMaintenance | HostRollout>(
    cluster: TestCluster,
    resource: Resource<T>,
    { namespace, target, name = `${target}-${++serial}` }: Partial<Ref> & { target: string },
    spec: Partial<T['spec']>,
  ) {
    await cluster.create(resource, { metadata: { namespace, name }, spec });
    return new Request(cluster, resource, { namespace, name });
  }

  get name() {
    return this.ref.name;
  }

  async status(): Promise<NonNullable<T['status']>> {
    return (await this.cluster.get(this.resource, this.ref)).status ?? {};
  }

  shows(what: string, test: (status: NonNullable<T['status']>) => unknown) {
    return eventually(`${this.name} to show ${what}`, async () => {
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
    await eventually(`${this.name} to go`, async () => !(await this.cluster.find(this.resource, this.ref)));
  }
}

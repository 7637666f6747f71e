import { CONSOLE_PLUGIN, CONTROLLER, DEFAULT_NAMESPACE, LEADER_LEASE } from '../api/ours/installation';
import { Deployments, type Lease, Leases } from '../api/upstream/kubernetes';
import { ConsolePlugins } from '../api/upstream/openshift';
import { Cache } from '../kube/cache';
import { ignoring } from '../kube/errors';
import type { Session } from './session';

/** Where the chart is installed. An administrator can look for the controller; anyone can read the ConsolePlugin. */
export async function findControllerNamespace({ client, options }: Session): Promise<string> {
  if (options.controllerNamespace) return options.controllerNamespace;
  const selection = { fieldSelector: `metadata.name=${CONTROLLER}` };
  const [controller] = (await client.list(Deployments, selection).catch(ignoring(403))) ?? [];
  const plugin = controller ? undefined : await client.get(ConsolePlugins, CONSOLE_PLUGIN).catch(ignoring(403, 404));
  return controller?.metadata.namespace ?? plugin?.spec.backend?.service?.namespace ?? DEFAULT_NAMESPACE;
}

/** Twice the time after which a standby replaces a dead leader. */
const silenceMsOf = (lease: Lease | undefined): number => 2000 * (lease?.spec?.leaseDurationSeconds ?? 5);

/** For a single look. It has to trust this machine's clock, which `Pulse` does not. */
export const looksSilent = (lease: Lease | undefined): boolean =>
  !(Date.now() - Date.parse(lease?.spec?.renewTime ?? '') < silenceMsOf(lease));

/** Follows the renewals of the leader's Lease. Without them every status stands still, "safe to power off" included. */
export class Pulse {
  readonly leases: Cache<Lease>;
  private readonly startedAt = performance.now();
  private beatAt = -Infinity;

  constructor({ client }: Session, namespace: string) {
    this.leases = new Cache(client, Leases, { namespace, fieldSelector: `metadata.name=${LEADER_LEASE}` });
    this.leases.onChange(({ spec }, previous) => {
      const isRenewal = previous && spec?.holderIdentity && spec.renewTime !== previous.spec?.renewTime;
      if (isRenewal) this.beatAt = performance.now();
    });
  }

  /** `time` is on the clock of `performance.now`. */
  hasBeatenSince(time = this.startedAt): boolean {
    return this.beatAt >= time;
  }

  get isSilent(): boolean {
    return performance.now() - Math.max(this.beatAt, this.startedAt) > silenceMsOf(this.leases.list()[0]);
  }
}

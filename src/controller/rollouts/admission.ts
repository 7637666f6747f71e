import { spec as schema } from '../../api/ours/schemas/host-rollout';
import type { HostRollout } from '../../api/ours/rollouts';
import type { ManagementCluster } from '../../core/objects/cluster';
import { type Permission, rightsOverHost } from '../../core/requests/rights';
import { stuckOn } from '../../core/rollouts/findings';
import { hostsMatching, MAX_HOSTS } from '../../core/rollouts/selection';
import { whyInvalid } from '../../core/rollouts/validation';

/** Its name goes into a label and a taint's key. */
const MAX_NAME_LENGTH = 63;
/** Each host costs a question to the API server. For more, a user needs the rights over every host. */
const MAX_NAMED_HOSTS = 20;

/** Admission comes before the schema's check, which then refuses a malformed spec in better words. */
const isWellFormed = ({ spec }: HostRollout): boolean => schema.safeParse(spec).success;

const settledHosts = (rollout: HostRollout | undefined): string[] | undefined =>
  rollout?.status?.phase === 'Planned' ? undefined : rollout?.status?.hosts?.map(({ name }) => name);

/** The rights to maintain its hosts: those that it has settled on, or else those that it would. */
export function rolloutPermissions(
  request: HostRollout,
  before: HostRollout | undefined,
  management: ManagementCluster,
): Permission[] {
  const hosts = settledHosts(before) ?? (isWellFormed(request) ? hostsMatching(request.spec, management) : []);
  return hosts.length > 0 && hosts.length <= MAX_NAMED_HOSTS ? hosts.flatMap(rightsOverHost) : rightsOverHost();
}

/** For a new rollout, or a changed spec. Ending one is never refused. */
export function whyRefused(
  request: HostRollout,
  before: HostRollout | undefined,
  management: ManagementCluster,
): string | undefined {
  const { metadata, spec } = request;
  if ((metadata.name ?? '').length > MAX_NAME_LENGTH)
    return `a HostRollout's name may have at most ${MAX_NAME_LENGTH} characters`;
  if (!isWellFormed(request) || spec.ended) return undefined;
  const problem = whyInvalid(spec);
  if (problem) return problem;

  const hosts = settledHosts(before) ?? hostsMatching(spec, management);
  if (!before || before.spec.dryRun) {
    if (hosts.length > MAX_HOSTS) return `${hosts.length} hosts match, and a rollout takes at most ${MAX_HOSTS}`;
    if (hosts.length === 0) return stuckOn('NoHostSelected').message;
  }
  // A mistyped name would get the host that was meant emptied.
  const stranger = spec.skipHosts?.find((name) => !hosts.includes(name) && !before?.spec.skipHosts?.includes(name));
  return stranger === undefined
    ? undefined
    : `spec.skipHosts names ${JSON.stringify(stranger)}, which is no selected host`;
}

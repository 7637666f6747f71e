// Finds the requests that a user means by the name of a host, a VM or a request.

import { keyOf, type KubeObject, type Resource } from '../api/object';
import {
  type GuestMaintenance,
  GuestMaintenances,
  type HostMaintenance,
  HostMaintenances,
} from '../api/ours/maintenance';
import { type HostRollout, HostRollouts } from '../api/ours/rollouts';
import { groupBy } from '../core/objects/group-by';
import { isEnding, isScheduled, isUnfinished, type Maintenance, newestFirst } from '../core/records/maintenance';
import { vmOf } from '../core/requests/records';
import { isUnderWay } from '../core/rollouts/snapshot';
import { ignoring } from '../kube/errors';
import type { Session } from './session';

/** Every request that the user may see, newest first, without the dry runs. */
export interface Requests {
  rollouts: HostRollout[];
  hosts: HostMaintenance[];
  guests: GuestMaintenance[];
}

export async function listRequests(session: Session): Promise<Requests> {
  // A tenant's owner sees no cluster-wide kind.
  const clusterWide = async <T extends KubeObject>(resource: Resource<T>): Promise<T[]> =>
    (await session.client.list(resource).catch(ignoring(403))) ?? [];
  const [rollouts, hosts, guests] = await Promise.all([
    clusterWide(HostRollouts),
    clusterWide(HostMaintenances),
    session.list(GuestMaintenances),
  ]);
  const real = <T extends Maintenance | HostRollout>(requests: T[]): T[] =>
    requests.filter(({ spec }) => !spec.dryRun).sort(newestFirst);
  return { rollouts: real(rollouts), hosts: real(hosts), guests: real(guests) };
}

export const isUnfinishedRollout = ({ status }: HostRollout): boolean => status?.finishedAt === undefined;

/** The work on one thing. Of `rollout`, `host` and `guest` at most one is set: the request that stands for all of it. */
export interface Target {
  /** Says which thing it is, in the form that the commands take. */
  id: string;
  rollout?: HostRollout;
  host?: HostMaintenance;
  guest?: GuestMaintenance;
  /** The unfinished work on its VMs. A host under a plain drain has only this. */
  guests: GuestMaintenance[];
  isUnfinished: boolean;
}

const KINDS = {
  host: ['host', 'hosts', 'node', 'nodes', 'no'],
  vm: ['vm', 'vms', 'virtualmachine', 'virtualmachines'],
  rollout: ['rollout', 'rollouts', 'hro', 'hostrollout', 'hostrollouts'],
  hm: ['hm', 'hostmaintenance', 'hostmaintenances'],
  gm: ['gm', 'guestmaintenance', 'guestmaintenances'],
};
type Kind = keyof typeof KINDS;

/** The one at work comes first, then one that is ending, then one that is scheduled, and last the latest record. */
function currentAmong<T extends Maintenance>(requests: T[]): T | undefined {
  const active = requests.filter(isUnfinished).reverse();
  return (
    active.find((one) => !isScheduled(one) && !isEnding(one)) ?? active.find(isEnding) ?? active.at(0) ?? requests.at(0)
  );
}

function targetsNamed(name: string, { rollouts, hosts, guests }: Requests): Record<Kind, Target[]> {
  const leaving = (host: string): GuestMaintenance[] =>
    guests.filter((one) => isUnfinished(one) && !isScheduled(one) && one.status?.fromHost === host);
  const ofGuest = (id: string, guest: GuestMaintenance): Target => ({
    id: `${id} -n ${guest.metadata.namespace}`,
    guest,
    guests: [guest].filter(isUnfinished),
    isUnfinished: isUnfinished(guest),
  });
  const ofHost = (id: string, host: HostMaintenance): Target => ({
    id,
    host,
    guests: isUnfinished(host) && host.status?.startedAt ? leaving(host.spec.nodeName) : [],
    isUnfinished: isUnfinished(host),
  });

  const host = currentAmong(hosts.filter(({ spec }) => spec.nodeName === name));
  const isDrainedByOthers = leaving(name).length > 0 && !(host && isUnfinished(host) && !isScheduled(host));
  const id = `host/${name}`;
  const vms = groupBy(
    guests.filter((one) => vmOf(one).name === name),
    (one) => keyOf(vmOf(one)),
  );
  const named = <T extends KubeObject>(requests: T[]): T[] => requests.filter(({ metadata }) => metadata.name === name);
  return {
    host: isDrainedByOthers ? [{ id, guests: leaving(name), isUnfinished: true }] : host ? [ofHost(id, host)] : [],
    vm: vms.flatMap(([, records]) => currentAmong(records) ?? []).map((one) => ofGuest(`vm/${name}`, one)),
    hm: named(hosts).map((one) => ofHost(`hm/${name}`, one)),
    gm: named(guests).map((one) => ofGuest(`gm/${name}`, one)),
    rollout: named(rollouts).map((rollout) => ({
      id: `rollout/${name}`,
      rollout,
      guests: (rollout.status?.hosts ?? []).filter(isUnderWay).flatMap((turn) => leaving(turn.name)),
      isUnfinished: isUnfinishedRollout(rollout),
    })),
  };
}

/** `words` are NAME, KIND/NAME or KIND NAME. A name that could mean two things is refused, never guessed. */
export function findTarget(words: string[], requests: Requests): Target {
  const [name = '', typedKind, ...excess] = words
    .join('/')
    .toLowerCase()
    .split('/')
    .map((word) => word.trim())
    .reverse();
  const kind = (Object.keys(KINDS) as Kind[]).find((one) => KINDS[one].includes(typedKind?.replace(/\..*/, '') ?? ''));
  if (excess.length > 0 || (typedKind !== undefined && !kind))
    throw new Error(
      `Cannot tell what "${words.join(' ')}" is. Give one NAME, or KIND/NAME with host, vm, rollout, hm or gm.`,
    );

  const byKind = targetsNamed(name, requests);
  const all = kind ? byKind[kind] : Object.values(byKind).flat();
  const likely = all.some((one) => one.isUnfinished) ? all.filter((one) => one.isUnfinished) : all;
  // A request that is named after its host or VM is still one thing.
  const [target, ...others] = groupBy(likely, (one) => one.rollout ?? one.host ?? one.guest).flatMap(([, same]) =>
    same.slice(0, 1),
  );
  if (!target)
    throw new Error(
      `No maintenance is on record for "${words.join(' ')}". "kubectl guest-drain status" lists what is under way.`,
    );
  if (others.length > 0)
    throw new Error(`"${name}" could be ${[target, ...others].map(({ id }) => id).join(' or ')}. Say which.`);
  return target;
}

import type { Warning } from '../../api/ours/maintenance';
import type { Node } from '../../api/upstream/kubernetes';
import {
  atStake,
  foreignCordonOn,
  gapsOf,
  lossesOf,
  riskyReturnsOf,
  slowToStop,
  unhonouredMarksOf,
} from '../drain/costs';
import { outagesAmong, surgesAmong, willSurge } from '../drain/downtime';
import { familiesIn } from '../drain/families';
import type { TenantCluster } from '../objects/cluster';
import { workloadsOn } from '../objects/pods';
import { parseDuration } from '../objects/units';
import { medianOf, msBetween } from '../requests/past';
import { surgingOf } from './care';
import { hasCapksCordon } from './node-changes';
import { strandedOn } from './prospects';
import type { GuestSnapshot } from './snapshot';

/** From a VM's release until its guest takes pods again, on a site with no records yet. */
const GUESSED_AWAY_MS = 5 * 60_000;

/** What draining the guest costs its workloads, even when all goes well. */
export function costsOfDraining(snapshot: GuestSnapshot, node: Node, cluster: TenantCluster): Warning[] {
  const pods = workloadsOn(node.metadata.name, cluster);
  const tenantsOwn = atStake(pods, cluster);
  const familyOf = familiesIn(cluster);
  const surging = surgingOf(snapshot, node, cluster);
  const unsurged = pods.filter((pod) => !willSurge(pod, familyOf(pod), surging));
  return [
    ...(snapshot.isPreview ? outagesAmong(tenantsOwn, familyOf, awayMsOf(snapshot), surging) : []),
    ...surgesAmong(tenantsOwn, familyOf, surging).filter(
      ({ reason }) => snapshot.isPreview || reason !== 'SurgeWouldHelp',
    ),
    ...lossesOf(pods, cluster, true),
    ...gapsOf(unsurged, node, strandedOn(snapshot, node, cluster), cluster),
    ...unhonouredMarksOf(pods, cluster),
    ...riskyReturnsOf(pods, cluster, true),
    ...slowToStop(pods, parseDuration(snapshot.policy.drain.timeout) ?? 0, cluster),
    ...(hasCapksCordon(snapshot) ? [] : foreignCordonOn(node, true)),
  ];
}

function awayMsOf({ status: { treatment }, management }: GuestSnapshot): number | undefined {
  if (treatment?.action !== 'Restart' && treatment?.action !== 'LiveMigrate') return undefined;
  const times = management.guestMaintenances
    .list()
    .filter(({ status }) => status?.treatment?.action === treatment.action)
    .map(({ status }) => msBetween(status?.phaseTimes?.Moving, status?.phaseTimes?.Succeeded));
  return medianOf(times).ms ?? GUESSED_AWAY_MS;
}

import { Deployments, PodDisruptionBudgets } from '../../../../src/api/upstream/kubernetes';
import { StatefulSets } from '../../../lab/kinds';
import type { Outage } from '../../../lab/outages';
import type { LedgerEntry } from '../../../lab/witness';
import type { Lab } from '../../support';
import { MIXED_TENANT } from './pools';
import type { Played } from './promises';

/** The witness can note an outage just before the stop that caused it. */
const SLACK_MS = 1000;

const tenantOf = ({ namespace }: LedgerEntry) => /^clusters-(.*)/.exec(namespace)?.[1] ?? MIXED_TENANT;

/** The nodes on which the workload had lost a pod in this round by the time that it went down. */
function nodesLostOn({ tenant, namespace, name, from }: Outage, { seen, ledger }: Played) {
  const stopped = ledger
    .filter((line) => line.event === 'stopped' && tenantOf(line) === tenant)
    .flatMap(({ vm, time, disrupted, returned }) =>
      [...disrupted, ...returned].map((pod) => ({ pod, node: vm, at: Date.parse(time) })),
    );
  return [...stopped, ...seen.evictions.filter((one) => one.tenant === tenant)]
    .filter(({ pod, at }) => pod.startsWith(`${namespace}/${name}-`) && at <= Date.parse(from) + SLACK_MS)
    .map(({ node }) => node);
}

/** Why no drain of a guest could have avoided the outage, or undefined if one could. */
export async function excuseFor(outage: Outage, played: Played, lab: Lab) {
  const { round, seen, isForcedOrCrashed } = played;
  const lostOn = nodesLostOn(outage, played);
  if (lostOn.some(isForcedOrCrashed)) return 'lost a pod to a force or a crash';

  const guest = lab.guest(outage.tenant);
  if (await guest.find(PodDisruptionBudgets, outage)) return undefined;
  const { spec } = await guest.get(outage.kind === Deployments.kind ? Deployments : StatefulSets, outage);
  if (lostOn.some((node) => seen.drainedForPools.has(node) && !node.includes('-spare-')))
    return 'no budget, and its pool was shrunk';
  if (spec.template.spec.tolerations?.some(({ key, effect }) => !key && effect === 'NoSchedule'))
    return 'no budget, and tolerates the cordon';
  const isStoppedByOwner = (node: string) =>
    round.vms.some(({ trigger, worker }) => worker.name === node && /^virtctl(Stop|Restart)$/.test(trigger));
  // KubeVirt unplugs nothing from a VM that it has been told to stop.
  if (spec.volumeClaimTemplates && lostOn.some(isStoppedByOwner)) return 'no budget, and a stop kept its volumes';
  if (spec.replicas === 1 && round.care === 'none') return 'one replica, and the policy does not surge';
  return undefined;
}

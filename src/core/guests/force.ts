import type { GuestStatus } from '../../api/maintenance';
import { keyOf } from '../../api/object';
import type { ForceSource } from '../../api/reasons';
import { volumesToDetach } from '../drain/volumes';
import { workloadsOn } from '../pods';
import { toTimestamp } from '../units';
import { MAX_LISTED_PODS } from './2-drain';
import { type Situation, theGuest } from './situation';

export const isOverdue = ({ status, now }: Situation): boolean => now >= Date.parse(status.deadline ?? '');

export function forceSourceOf(situation: Situation): ForceSource | undefined {
  if (situation.force) return 'Person';
  return situation.policy.drain.onTimeout === 'Force' && isOverdue(situation) ? 'Policy' : undefined;
}

/** What is lost if the VM goes now. */
export function recordLoss(situation: Situation, source: ForceSource): NonNullable<GuestStatus['forced']> {
  const { cluster, node, policy, now } = situation;
  const pods = cluster && workloadsOn(theGuest(situation).name, cluster).map(({ metadata }) => keyOf(metadata));
  const author = {
    Person: situation.force,
    Policy: { reason: `The drain took longer than ${policy.drain.timeout}, and policy says Force.` },
    Outside: { reason: 'The VM went down during the drain, in a way that no gate can hold.' },
  }[source];
  return {
    source,
    ...author,
    time: situation.status.forced?.time ?? toTimestamp(now),
    podCount: pods?.length,
    pods: pods?.sort().slice(0, MAX_LISTED_PODS) ?? [],
    volumes: cluster && node ? volumesToDetach(node, cluster).slice(0, MAX_LISTED_PODS) : [],
  };
}

import type { GuestStatus } from '../../api/maintenance';
import { keyOf } from '../../api/object';
import type { ForceSource } from '../../api/reasons';
import { volumesToDetach } from '../drain/volumes';
import { needsAPerson, stuckOn } from '../findings';
import { workloadsOn } from '../pods';
import { toTimestamp } from '../units';
import { MAX_LISTED_PODS } from './2-drain';
import { combine, type Decision } from './decision';
import { holdMachine } from './marks';
import { type Situation, theGuest } from './situation';

const isOverdue = ({ status, now }: Situation): boolean => now >= Date.parse(status.deadline ?? '');

function forceSourceOf(situation: Situation): ForceSource | undefined {
  if (situation.force) return 'Person';
  return situation.policy.drain.onTimeout === 'Force' && isOverdue(situation) ? 'Policy' : undefined;
}

/** For a guest that is not drained yet: its drain goes on, unless a person or the policy has said not to wait. */
export function waitOrForce(situation: Situation, draining: Decision, move: () => Decision): Decision {
  const source = forceSourceOf(situation);
  if (!source || draining.notes?.treatment?.action === 'DrainOnly' || situation.access.state === 'Connecting') {
    return combine(draining, watchDeadline(situation));
  }

  // Auto-repair must be held off whatever the hurry. The cordon gets one try, or the tenant could veto the force.
  const hasTriedCordon = situation.status.prior?.nodeUID !== undefined;
  const holds = draining.steps?.filter((step) => step.do === 'PatchGuest' && !hasTriedCordon) ?? [];
  const interrupted = { ...draining, obstacles: [], steps: [...holdMachine(situation), ...holds] };
  if (interrupted.steps.length > 0) return interrupted;

  const moving = move();
  if (moving.obstacles?.some(needsAPerson)) return combine(draining, moving);
  const forced = moving.phase === 'Moving' ? recordLoss(situation, source) : undefined;
  return combine({ ...interrupted, notes: { ...interrupted.notes, forced } }, moving);
}

function watchDeadline(situation: Situation): Decision {
  if (isOverdue(situation)) return { phase: 'Draining', obstacles: [stuckOn('DeadlineExceeded', theGuest(situation))] };
  return { phase: 'Draining', wakeAt: situation.status.deadline ? Date.parse(situation.status.deadline) : undefined };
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

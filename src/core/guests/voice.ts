// What the tenant is told while its guest is drained: a condition on the Node, and Events on the pods concerned.

import { type Condition, conditionOf, keyOf, refOf } from '../../api/object';
import { DRAIN_CONDITION } from '../../api/ours/labels';
import type { GuestStatus } from '../../api/ours/maintenance';
import type { Node, Pod } from '../../api/upstream/kubernetes';
import { toTimestamp } from '../objects/units';
import { type Blocker, mainBlocker, toBlockers } from '../requests/findings';
import { hasCordoned } from '../requests/records';
import { combine, DONE, doneAfter, withNotes } from '../requests/waits';
import { answerLatecomer } from './notice';
import type { GuestSnapshot, GuestWait } from './snapshot';
import type { GuestStep } from './steps';

/** Most waits are over sooner, and are not worth a write to the tenant. */
const WORTH_TELLING_MS = 2000;
const MAX_NAMED_PODS = 5;

function setCondition(node: Node, condition: Condition | undefined): GuestStep[] {
  const present = conditionOf(node, DRAIN_CONDITION);
  if (present?.message === condition?.message && present?.reason === condition?.reason) return [];
  const others = (node.status?.conditions ?? []).filter((one) => one !== present);
  return [{ do: 'SetConditions', node, conditions: [...others, ...(condition ? [condition] : [])] }];
}

function describeDeadline({ status: { deadline }, policy, action, now }: GuestSnapshot): string {
  if (!deadline) return 'The drain has no deadline.';
  if (policy.drain.onTimeout === 'Force' && action !== 'DrainOnly')
    return `At the deadline, ${deadline}, the drain is forced: pods that are left go down with the node.`;
  return `The deadline ${now < Date.parse(deadline) ? 'is' : 'was'} ${deadline}. After it the drain keeps waiting, and an administrator may force it.`;
}

/** A blocker names either the pod, or something in its namespace that holds it. */
function podsHeldBy(blockers: Blocker[], { status, cluster }: GuestSnapshot): Pod[] {
  const isHeld = ({ namespace, name, waitingFor }: NonNullable<GuestStatus['remainingPods']>[number]): boolean =>
    blockers.some(
      ({ object }) =>
        object?.namespace === namespace &&
        ((object.kind === 'Pod' && object.name === name) || waitingFor === 'DisruptionBudget'),
    );
  return (status.remainingPods ?? [])
    .filter(isHeld)
    .slice(0, MAX_NAMED_PODS)
    .flatMap((ref) => cluster?.pods.get(ref) ?? []);
}

/** Why there is no spare guest may be a matter of the hosts, or of other tenants' pools. */
const withoutSecrets = <T extends Blocker>(blocker: T): T =>
  blocker.reason === 'SpareUnavailable' ? { ...blocker, message: 'Some of its pods fit on no other node.' } : blocker;

/** Only what is inside the tenant is told. The other blockers may name hosts and other tenants' VMs. */
export const telling =
  (drain: GuestWait): GuestWait =>
  (seen) => {
    const progress = drain(seen);
    const snapshot = withNotes(seen, progress.notes);
    const { node, status, now } = snapshot;
    if (!node) return progress;
    const theirs = (progress.blockers ?? []).filter(({ object }) => object?.inTenant).map(withoutSecrets);
    const dueAt = ({ since }: { since: string }): number => Date.parse(since) + WORTH_TELLING_MS;
    const dated = toBlockers(theirs, status.blockers, now);
    const lasting = dated.filter((blocker) => now >= dueAt(blocker));
    const blocker = mainBlocker(lasting);

    const pods = podsHeldBy(lasting, snapshot);
    const names = pods.map(({ metadata }) => keyOf(metadata)).join(', ');
    const deadline = describeDeadline(snapshot);
    const before = conditionOf(node, DRAIN_CONDITION);
    const condition = blocker && {
      type: DRAIN_CONDITION,
      status: 'True',
      reason: blocker.reason,
      message: `${names && `The drain waits for ${names}. `}${blocker.message} ${deadline}`,
      lastHeartbeatTime: toTimestamp(now),
      lastTransitionTime: before?.lastTransitionTime ?? toTimestamp(now),
    };
    const told = new Set(before?.message?.split(/[,.]? /));
    const unwarned = pods.filter(({ metadata }) => !told.has(keyOf(metadata)));
    const event = {
      type: 'Warning',
      reason: DRAIN_CONDITION,
      message: `This pod holds up the drain of node ${node.metadata.name}. ${deadline}`,
    } as const;

    // Two writes to the Machine in one pass would conflict.
    const mayAnswer = hasCordoned(status) && !progress.steps?.some((step) => step.do === 'PatchMachine');
    const late = mayAnswer ? answerLatecomer(snapshot) : undefined;
    const news = setCondition(node, condition);
    if (news.length > 0) news.push({ do: 'TellPods', pods: unwarned, event });
    const steps = [news, late?.steps ?? []].flatMap((steps): GuestStep[] =>
      steps.length > 0 ? [{ do: 'Try', steps }] : [],
    );
    const wakeAt = Math.min(...dated.map(dueAt).filter((time) => time > now), late?.wakeAt ?? Infinity);
    return combine(progress, { ...DONE, steps, wakeAt });
  };

/** For a VM that is released undrained. Who forced it, and why, is for the management cluster's record alone. */
export function tellOfForce({ node, cluster, request }: GuestSnapshot, forced: GuestStatus['forced']): GuestStep[] {
  const told = request?.status?.forced;
  // A forced migration that harmed nothing may yet fail, and end in a restart.
  if (!node || !forced || (told && Boolean(told.podCount) === Boolean(forced.podCount))) return [];
  const author = forced.source === 'Policy' ? 'at its deadline, by policy' : 'by an administrator';
  const cost = forced.podCount ? 'Pods that are left go down with it, and are not evicted.' : 'No pod is cut short.';
  const message = `The maintenance of node ${node.metadata.name} was forced ${author}. ${cost}`;
  const event = { type: 'Warning', reason: 'GuestDrainForced', message } as const;
  const pods = forced.pods.flatMap((key) => cluster?.pods.get(refOf(key)) ?? []);
  return [
    { do: 'TellGuest', node, event },
    { do: 'TellPods', pods, event },
  ];
}

export const awaitConditionGone: GuestWait = ({ node, status }) =>
  node && status.prior ? doneAfter(setCondition(node, undefined)) : DONE;

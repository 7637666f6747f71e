// Which of a guest's workloads will have no Ready pod, and what could have kept them up.

import { conditionOf } from '../../api/object';
import type { Warning } from '../../api/ours/maintenance';
import type { Pod } from '../../api/upstream/kubernetes';
import { ignoresCordon, isReady } from '../objects/pods';
import { formatDuration } from '../objects/units';
import { remembered } from '../placement/layout';
import { about, warn } from '../requests/findings';
import { allowanceOf, budgetsOf } from './budgets';
import { type Family, type FamilyOf, isReadyBeyond } from './families';
import { leaveTogether } from './last-ready';
import { isLoneReplica, isSurgeAsked, obstacleTo, type Surging } from './surge';

const GUESSED_START_MS = 30_000;
/** A pod that became Ready later than this after its creation has been unready in between. */
const LONGEST_START_MS = 10 * 60_000;

/** As long as this pod took. */
function startMsOf(pod: Pod): number {
  const ms =
    Date.parse(conditionOf(pod, 'Ready')?.lastTransitionTime ?? '') - Date.parse(pod.metadata.creationTimestamp);
  return ms >= 0 && ms <= LONGEST_START_MS ? ms : GUESSED_START_MS;
}

function roughly(ms: number): string {
  const unit = ms < 120_000 ? 5000 : 60_000;
  return formatDuration(Math.max(1, Math.round(ms / unit)) * unit);
}

export const willSurge = (pod: Pod, family: Family | undefined, surging: Surging): boolean =>
  family !== undefined &&
  isLoneReplica(pod, family) &&
  isSurgeAsked(family, surging) &&
  !obstacleTo(pod, family, surging);

/** `awayMs` is how long the guest will be out, or undefined if it stays out until someone brings it back. */
export function outagesAmong(pods: Pod[], familyOf: FamilyOf, awayMs: number | undefined, surging: Surging): Warning[] {
  const { cluster, isStranded } = surging;
  const groups = new Map<Family | undefined, Pod[]>();
  for (const pod of pods.filter(isReady)) remembered(groups, familyOf(pod), () => []).push(pod);

  return [...groups].flatMap(([family, here]) => {
    const [pod] = here;
    if (!family || !pod || isReadyBeyond([pod.spec.nodeName], family) || willSurge(pod, family, surging)) return [];
    // Then it holds the drain, and stays up.
    if (budgetsOf(pod, cluster).some((budget) => allowanceOf(budget) < here.length)) return [];
    if (here.every(isStranded))
      return warn(
        'DownUntilGuestBack',
        family.subject,
        awayMs === undefined ? undefined : roughly(awayMs + startMsOf(pod)),
      );
    const goesDown = here.length === 1 || here.every(ignoresCordon) || leaveTogether(pod, family, cluster);
    return goesDown ? warn('DownUntilReplaced', family.subject, roughly(startMsOf(pod))) : [];
  });
}

/** For each lone replica: that it is surged, why it is not, or that it could be. */
export const surgesAmong = (pods: Pod[], familyOf: FamilyOf, surging: Surging): Warning[] =>
  pods.flatMap((pod) => {
    const family = familyOf(pod);
    if (!family || !isLoneReplica(pod, family)) return [];
    const obstacle = obstacleTo(pod, family, surging);
    if (!isSurgeAsked(family, surging)) return obstacle ? [] : warn('SurgeWouldHelp', family.subject);
    return obstacle ? warn('CannotSurge', about('Pod', pod, true), obstacle) : warn('Surged', family.subject);
  });

// The tenant's say in an operation, which lasts until the cordon.

import { parseDuration } from '../objects/units';
import { announcementOn, delayOf, noticeRunsUnseen } from '../notices/announcement';
import { type Board, type Posting, postNotice, withdrawNotice } from '../notices/posting';
import { plannedWorkOn, type Work, workIdOf } from '../notices/work';
import { holdOn } from '../objects/holds';
import { warn } from '../requests/findings';
import { hasCordoned, isActive, slotHoldersFirst } from '../requests/records';
import { combine, DONE, doneAfter } from '../requests/waits';
import { isHurried } from './force';
import { type GuestSnapshot, type GuestWait, isAnother, theGuest } from './snapshot';

function boardOf({ guest, node, access, policy, now }: GuestSnapshot): Board | undefined {
  const counts = access.state === 'Connected' || (access.state === 'Unreachable' && noticeRunsUnseen(policy));
  return guest && counts ? { machine: guest.machine, node, policy, now } : undefined;
}

const workOf = ({ request, status, management }: GuestSnapshot): Work => ({
  id: request ? workIdOf(request, management) : '',
  reason: request?.spec.reason,
  treatment: status.treatment,
});

/** Of several operations for one VM, only the first speaks to the tenant. */
function speaks(snapshot: GuestSnapshot): boolean {
  const [first] = snapshot.management.maintenancesOf(snapshot.target).filter(isActive).sort(slotHoldersFirst);
  return !first || !isAnother(first, snapshot);
}

/** A guest that is drained already, or whose host is gone, has nothing to prepare for. A spare was never the tenant's. */
const isOwedNotice = ({ status, trigger, node, hostIsGone }: GuestSnapshot): boolean =>
  status.treatment?.drainFirst === true && trigger !== 'SpareRemoval' && !hostIsGone && !(node && holdOn(node));

export const awaitNotice: GuestWait = (snapshot) => {
  const { policy, isPreview, now } = snapshot;
  if (!isOwedNotice(snapshot) || hasCordoned(snapshot.status) || isHurried(snapshot)) return DONE;
  const board = boardOf(snapshot);
  const guest = theGuest(snapshot);
  const delay = delayOf(board && postNotice(workOf(snapshot), board).announcement, guest.name, policy, now);
  if (isPreview && delay?.blocker.reason !== 'Postponed')
    return {
      ...DONE,
      warnings: parseDuration(policy.notice.lead) ? [warn('NoticeFirst', guest, policy.notice.lead)] : [],
    };
  return delay ? { blockers: [delay.blocker], wakeAt: delay.until } : DONE;
};

/** Work that has to wait, for whatever reason, shows on the guest's Node meanwhile. */
export const announcing =
  (turn: GuestWait): GuestWait =>
  (snapshot) => {
    const progress = turn(snapshot);
    const board = progress.isDone || hasCordoned(snapshot.status) || !speaks(snapshot) ? undefined : boardOf(snapshot);
    if (!board) return progress;
    const { steps, wakeAt } = postNotice(workOf(snapshot), board);
    return combine(progress, { steps, wakeAt });
  };

/** Tells a tenant that asks for a postponement now that it is too late. */
export function answerLatecomer(snapshot: GuestSnapshot): Posting {
  const board = speaks(snapshot) ? boardOf(snapshot) : undefined;
  return board ? postNotice(workOf(snapshot), board, true) : { steps: [] };
}

/** The notice stays if the same work comes back to the guest, as a rollout does to one that it has put on a later host. */
export const awaitWithdrawal: GuestWait = (snapshot) => {
  const { target, cluster, status } = snapshot;
  const board = cluster && speaks(snapshot) ? boardOf(snapshot) : undefined;
  if (!board) return DONE;
  const announced = announcementOn(board.machine);
  if (announced && plannedWorkOn(target, snapshot)?.id === announced.work) return DONE;
  const answers = status.prior ? answerLatecomer(snapshot).steps.filter((step) => step.do === 'TellGuest') : [];
  return doneAfter([...withdrawNotice(board).steps, ...answers]);
};

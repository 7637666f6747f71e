import { parseDuration, toTimestamp } from '../../objects/units';
import { about } from '../../requests/findings';
import { blockedBy, DONE } from '../../requests/waits';
import type { PoolSource } from '../source';
import { type MoveBlocker, stuckOn, waitFor } from './findings';
import { ledgerOf, scaleBy, sizeOf } from './scaling';
import { type ConnectedSnapshot, type MoveWait, nodesOf, takesPods } from './snapshot';
import { withCurrentTimeout } from './warnings';

export const start: MoveWait = ({ now }) => ({ notes: { phase: 'Growing', startedAt: toTimestamp(now) } });

export const readyCountOf = ({ target, cluster }: ConnectedSnapshot): number =>
  nodesOf(target, cluster).filter(takesPods).length;

const wantedCountOf = ({ status }: ConnectedSnapshot): number => status.target?.wanted ?? 0;

export const noteProgress: MoveWait = (snapshot) => ({
  ...DONE,
  notes: {
    target: { wanted: wantedCountOf(snapshot), ready: readyCountOf(snapshot) },
    warnings: withCurrentTimeout(snapshot),
  },
});

export const growTarget: MoveWait = (snapshot) => {
  const { move, target } = snapshot;
  if (move.spec.paused || ledgerOf(target.nodePool, move)) return DONE;
  const patch = scaleBy(target, move, Math.max(0, wantedCountOf(snapshot) - sizeOf(target)));
  return { steps: [{ do: 'Scale', pool: target, patch }] };
};

export function targetBlockers(snapshot: ConnectedSnapshot, wanted: number): MoveBlocker[] {
  const ready = readyCountOf(snapshot);
  return ready < wanted
    ? [waitFor('TargetNotReady', about('NodePool', snapshot.target.nodePool), `${ready}/${wanted}`)]
    : [];
}

export const awaitTargetReady: MoveWait = (snapshot) => blockedBy(targetBlockers(snapshot, wantedCountOf(snapshot)));

/** Whoever scaled a pool back, or turned its autoscaling on again, would only do it again if we undid that. */
export const awaitUnchangedPools: MoveWait = (snapshot) => {
  const { move, source, target } = snapshot;
  const isChanged = (pool: PoolSource): boolean =>
    pool.nodePool.spec.autoScaling !== undefined || (pool === target && sizeOf(target) < wantedCountOf(snapshot));
  const changed = [target, source].filter((pool) => ledgerOf(pool.nodePool, move) && isChanged(pool));
  return blockedBy(changed.map(({ nodePool }) => stuckOn('PoolChanged', about('NodePool', nodePool))));
};

/** Fails the move if the wait is not done by spec.targetTimeout. A paused move does not fail. */
export const withinTargetTimeout =
  (wait: MoveWait): MoveWait =>
  (snapshot) => {
    const { move, status, target, now } = snapshot;
    const progress = wait(snapshot);
    if (progress.isDone || move.spec.paused || !ledgerOf(target.nodePool, move)) return progress;
    const wakeAt = Date.parse(status.startedAt ?? '') + (parseDuration(move.spec.targetTimeout) || Infinity);
    return now < wakeAt ? { ...progress, wakeAt } : { notes: { outcome: 'TargetTimedOut' } };
  };

export const beginDraining: MoveWait = () => ({ notes: { phase: 'Draining' } });

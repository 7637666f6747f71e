import type { MoveStatus } from '../../../api/ours/pools';
import type { Node } from '../../../api/upstream/kubernetes';
import { asOpen } from '../../objects/cordon';
import { holdOn } from '../../objects/holds';
import { isCordoned, isUpgrading } from '../../objects/nodes';
import { parseDuration, toTimestamp } from '../../objects/units';
import { about } from '../../requests/findings';
import { blockedBy, DONE } from '../../requests/waits';
import { activeMaintenancesIn } from '../../tenants/budget';
import type { PoolSource } from '../source';
import { type MoveBlocker, stuckOn, waitFor } from './findings';
import { ledgerOf, scaleBy, sizeOf } from './scaling';
import { type ConnectedSnapshot, type MoveWait, nodesOf, takesPods } from './snapshot';
import { withCurrentTimeout } from './warnings';

export const start: MoveWait = ({ now }) => ({ notes: { phase: 'Growing', startedAt: toTimestamp(now) } });

const readyNodesOf = ({ target, cluster }: ConnectedSnapshot): Node[] =>
  nodesOf(target, cluster).filter((node) => takesPods(asOpen(node)));

export const readyCountOf = (snapshot: ConnectedSnapshot): number => readyNodesOf(snapshot).length;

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

/** An upgrade lifts its cordon by itself, and so does a maintenance unless it awaits a person. */
function cordonBlocker(node: Node, { tenant, management }: ConnectedSnapshot): MoveBlocker {
  const isUnderWay = activeMaintenancesIn(tenant, management).some(
    ({ status }) => status?.guestNode === node.metadata.name && status.phase !== 'Held',
  );
  const passes = isUpgrading(node) || (isUnderWay && holdOn(node)?.cordon === true);
  return (passes ? waitFor : stuckOn)('TargetCordoned', about('Node', node, true));
}

export function targetBlockers(snapshot: ConnectedSnapshot, wanted: number): MoveBlocker[] {
  const ready = readyNodesOf(snapshot);
  const cordoned = ready.filter(isCordoned);
  const pool = about('NodePool', snapshot.target.nodePool);
  return [
    ...(ready.length < wanted ? [waitFor('TargetNotReady', pool, `${ready.length}/${wanted}`)] : []),
    ...(ready.length - cordoned.length < wanted ? cordoned.map((node) => cordonBlocker(node, snapshot)) : []),
  ];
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

function setClock({ status: { targetClock }, now }: ConnectedSnapshot, isRunning: boolean): MoveStatus['targetClock'] {
  const { stoppedAt, stoppedSeconds = 0 } = targetClock ?? {};
  if (!isRunning) return { stoppedAt: stoppedAt ?? toTimestamp(now), stoppedSeconds };
  return stoppedAt
    ? { stoppedSeconds: stoppedSeconds + Math.round((now - Date.parse(stoppedAt)) / 1000) }
    : targetClock;
}

/** Fails the move once it has waited spec.targetTimeout for nodes to be Ready. No other wait counts, nor does a pause. */
export const withinTargetTimeout =
  (wait: MoveWait): MoveWait =>
  (snapshot) => {
    const { move, status, target, now } = snapshot;
    const progress = wait(snapshot);
    if (progress.isDone) return progress;
    const isRunning = !move.spec.paused && readyCountOf(snapshot) < wantedCountOf(snapshot);
    const targetClock = setClock(snapshot, isRunning);
    const waiting = { ...progress, notes: { ...progress.notes, targetClock } };
    if (!isRunning || !ledgerOf(target.nodePool, move)) return waiting;
    const allowed = (parseDuration(move.spec.targetTimeout) || Infinity) + (targetClock?.stoppedSeconds ?? 0) * 1000;
    const wakeAt = Date.parse(status.startedAt ?? '') + allowed;
    return now < wakeAt ? { ...waiting, wakeAt } : { notes: { outcome: 'TargetTimedOut' } };
  };

export const beginDraining: MoveWait = () => ({ notes: { phase: 'Draining' } });

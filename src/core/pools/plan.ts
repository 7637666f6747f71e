// The life of a HybridNodePool, from top to bottom. The first wait that is not done ends the pass.

import { isDeleting } from '../../api/object';
import type { PoolStatus } from '../../api/ours/pools';
import type { Plan } from '../requests/plan';
import { during, inOrder, together } from '../requests/waits';
import { awaitChecks, awaitPermission, noteChecks, noteConnection, noteServers, start } from './checks';
import {
  awaitDeletionByOwner,
  awaitMachinesGone,
  awaitMembersGone,
  awaitProvider,
  awaitStalledMembers,
  createNodePool,
  deleteNodePool,
  leavePodsBehind,
  mustGrow,
} from './node-pool';
import { hasStarted } from './ownership';
import { reportPool } from './pool-status';
import { awaitProviderGone, noteProvider, tendServers } from './servers';
import type { PoolSnapshot, PoolStep, PoolWait } from './snapshot';
import { keepImage, noteImage, removeImage, tendVirtualMachines } from './virtual-machines';

const isWaiting = ({ pool }: PoolSnapshot): boolean => !hasStarted(pool) && !isDeleting(pool);
const isStarted = ({ pool }: PoolSnapshot): boolean => hasStarted(pool);
const isRetired = ({ retirement }: PoolSnapshot): boolean => retirement !== undefined;
const isLive = (snapshot: PoolSnapshot): boolean => !isRetired(snapshot);

const byProvider =
  (forVMs: PoolWait, forServers: PoolWait): PoolWait =>
  (snapshot) =>
    (snapshot.pool.spec.kubeVirt ? forVMs : forServers)(snapshot);

/** Members come and go side by side, for as long as the pool has any. A new duty towards a machine goes here. */
const TEND: PoolWait = together(
  byProvider(together(noteImage, keepImage, tendVirtualMachines), together(noteProvider, tendServers)),
  awaitStalledMembers,
  leavePodsBehind,
);

/** Provisioning, then Ready. */
const PROVIDE: PoolWait[] = [awaitProvider, during(mustGrow, awaitChecks), createNodePool];

/** The pool will never have nodes again, so what it made goes as soon as nothing needs it. */
const TAKE_DOWN: PoolWait = together(
  deleteNodePool,
  awaitMachinesGone,
  inOrder(awaitMembersGone, byProvider(removeImage, awaitProviderGone)),
);

/** Blocked: nothing has been created yet. A new reason not to start is a new check, in preflight.ts. */
const PREFLIGHT: PoolWait = inOrder(noteChecks, during(isWaiting, awaitChecks));

const LIFE: PoolWait = inOrder(
  PREFLIGHT,
  during(isWaiting, start),
  during(
    isStarted,
    awaitPermission,
    together(awaitDeletionByOwner, TEND, during(isLive, ...PROVIDE), during(isRetired, TAKE_DOWN)),
  ),
);

const PREVIEW: PoolWait = inOrder(noteServers, PREFLIGHT, noteConnection);

export function planPool(snapshot: PoolSnapshot): Plan<PoolStatus, PoolStep> {
  const { pool } = snapshot;
  const progress = (pool.spec.dryRun ? PREVIEW : LIFE)(snapshot);
  const { steps = [], wakeAt = Infinity, checks, isDone } = progress;
  const status = reportPool(snapshot, progress);
  return {
    status,
    steps,
    wakeAt,
    checks,
    // A blocked pool keeps it too: one that is added when the pool starts could come too late for a deletion.
    needsFinalizer: isDeleting(pool) ? hasStarted(pool) && !isDone : !pool.spec.dryRun,
    // A member that is coming or going has a limit of its own for each stage.
    isAtRest: status.phase === 'Ready' || status.members?.some(({ stage }) => stage !== 'Ready'),
  };
}

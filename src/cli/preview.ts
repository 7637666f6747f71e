import { conditionOf, type Resource } from '../api/object';
import { needsAPerson } from '../core/requests/findings';
import { PREVIEW_PREFIX, type Request } from '../core/requests/plan';
import { pause } from '../kube/backoff';
import { CHECK_HINT, EXIT, type ExitCode } from './errors';
import type { Session } from './session';
import { type Screen, type Text, toned } from './terminal';

const POLL_MS = 200;
/** Longer than a standby takes to replace a dead leader. */
const FIRST_ANSWER_MS = 30_000;
/** A preview of a large site connects to every tenant in turn. */
const LAST_ANSWER_MS = 180_000;

/** Waits until the controller has seen all that the dry run depends on, or has had long enough to. */
export async function awaitPlan<T extends Request>(
  { client, interrupted }: Session,
  resource: Resource<T>,
  dryRun: T,
): Promise<T> {
  for (const startedAt = performance.now(); ; await pause(POLL_MS, interrupted)) {
    interrupted.throwIfAborted();
    const seen = await client.get(resource, dryRun.metadata);
    const waitedMs = performance.now() - startedAt;
    if (seen.status?.observedGeneration !== seen.metadata.generation) {
      if (waitedMs > FIRST_ANSWER_MS) throw new Error(`guest-drain's controller has not answered. ${CHECK_HINT}`);
    } else if (conditionOf(seen, 'Blocked')?.status !== 'Unknown' || waitedMs > LAST_ANSWER_MS) {
      return seen;
    }
  }
}

/** Asks what the request would do, and leaves nothing behind. The real request is always another object. */
export async function preview<T extends Request>(
  session: Session,
  resource: Resource<T>,
  spec: Partial<T['spec']>,
  namespace?: string,
): Promise<T> {
  const { client, interrupted } = session;
  interrupted.throwIfAborted();
  const metadata = { namespace, generateName: PREVIEW_PREFIX };
  const dryRun = await client.create(resource, { metadata, spec: { ...spec, dryRun: true } });
  try {
    return await awaitPlan(session, resource, dryRun);
  } finally {
    // One that cannot be deleted now is harmless, and expires.
    await client.delete(resource, { namespace, name: dryRun.metadata.name }).catch(() => undefined);
  }
}

/** These may pass by themselves, but until then they hide whatever else is in the way. */
const BLINDING = ['TenantUnreachable', 'WatchLost', 'RequestFailed'];

export type Outlook = 'Clear' | 'Waits' | 'Blocked' | 'Unknown';

export function outlookOf(plan: Request): Outlook {
  const { blockers = [] } = plan.status ?? {};
  const blocked = conditionOf(plan, 'Blocked')?.status;
  if (blockers.some(needsAPerson) || (blocked === 'True' && blockers.length === 0)) return 'Blocked';
  if (blockers.some(({ reason }) => BLINDING.includes(reason))) return 'Unknown';
  return blocked === 'True' ? 'Waits' : blocked === 'False' ? 'Clear' : 'Unknown';
}

const OUTLOOKS: Record<Outlook, Text> = {
  Clear: toned('good', 'Nothing is in the way.'),
  Waits: toned('warning', 'It would wait at first, and then go on by itself.'),
  Blocked: toned('bad', 'It would not finish until someone clears what is marked "Needs action".'),
  Unknown: toned('bad', 'Not everything could be seen, so more may be in the way.'),
};

export function showPlan({ terminal }: Session, plan: Request, screen: Screen): void {
  terminal.show(...screen, OUTLOOKS[outlookOf(plan)], '');
}

export const exitCodeOfPlan = (plan: Request): ExitCode =>
  ['Clear', 'Waits'].includes(outlookOf(plan)) ? EXIT.ok : EXIT.trouble;

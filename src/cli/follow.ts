import { keyOf, type KubeObject, type Resource } from '../api/object';
import { pause } from '../kube/backoff';
import { Cache } from '../kube/cache';
import { hasCode } from '../kube/errors';
import { CHECK_HINT } from './errors';
import { findControllerNamespace, Pulse } from './installation';
import { LiveScreen } from './live';
import type { Session } from './session';
import { type Screen, toned } from './terminal';

const LOOK_MS = 100;

export const SILENT_CONTROLLER = toned(
  'bad',
  `guest-drain's controller is not responding, so this may be out of date. ${CHECK_HINT}`,
);

type Watched = Pick<Cache<KubeObject>, 'start' | 'synced' | 'error' | 'problem'>;

/** Looks at the caches again and again, until `look` has a result. A connection that breaks is retried for ever. */
export async function watchUntil<T>(caches: Watched[], signal: AbortSignal, look: () => T | undefined): Promise<T> {
  const done = new AbortController();
  for (const cache of caches) void cache.start(done.signal);
  try {
    for (;;) {
      signal.throwIfAborted();
      const refused = caches.find(({ error, synced }) => error !== undefined && (!synced || hasCode(error, 401, 403)));
      if (refused) throw refused.error;
      const result = caches.every(({ synced }) => synced) ? look() : undefined;
      if (result !== undefined) return result;
      await pause(LOOK_MS, signal);
    }
  } finally {
    done.abort();
  }
}

export interface Following<T extends KubeObject> {
  resource: Resource<T>;
  request: T;
  /** The arguments with which the user can follow it again. */
  resume: string[];
  /** Whatever else `screenOf` and `isDone` read. */
  also?: Watched[];
  screenOf(request: T): Screen;
  isDone(request: T, pulse: Pulse): boolean;
  live?: LiveScreen;
  /** True while another program writes to the terminal. */
  isShared?(): boolean;
}

/** Shows a request live until it is done, and returns it as it then is. Stopping this never stops the work. */
export async function follow<T extends KubeObject>(
  session: Session,
  following: Following<T>,
  timeoutMs?: number,
): Promise<T> {
  const { client, terminal, interrupted } = session;
  const { resource, request, also = [], live = new LiveScreen(terminal) } = following;
  const { namespace, name, uid } = request.metadata;
  const requests = new Cache(client, resource, { namespace, fieldSelector: `metadata.name=${name}` });
  const giveUpAt = performance.now() + (timeoutMs || Infinity);
  let isThere = true;
  try {
    const pulse = new Pulse(session, await findControllerNamespace(session));
    const caches = [requests, pulse.leases, ...also];
    return await watchUntil(caches, interrupted, () => {
      const seen = requests.get(request.metadata);
      isThere = seen?.metadata.uid === uid;
      if (!seen || !isThere) throw new Error(`${resource.kind} ${keyOf(request.metadata)} has been deleted.`);
      const problem = caches.find((cache) => cache.problem)?.problem;
      const doubts = problem
        ? [toned('bad', `The connection is lost, and is being retried: ${problem}`)]
        : pulse.isSilent
          ? [SILENT_CONTROLLER]
          : [];
      live.update([...doubts, ...following.screenOf(seen)], following.isShared?.());
      if (!problem && following.isDone(seen, pulse)) return seen;
      if (performance.now() > giveUpAt) throw new Error('The time of --timeout is up.');
      return undefined;
    });
  } catch (error) {
    live.keep();
    if (isThere) terminal.show('', `The work goes on. To follow it again: ${session.commandLine(...following.resume)}`);
    throw error;
  } finally {
    live.keep();
  }
}

import { hasCode, messageOf } from '../../kube/errors';
import { StaleViewError, WatchLostError } from '../../kube/staleness';

/** A cache that is behind catches up well within this time. */
const ROUTINE_MS = 10_000;

/** What a cache that is a little behind leads to. The watch brings the news, and another pass with it. */
const mayBeCacheLag = (error: unknown): boolean => error instanceof StaleViewError || hasCode(error, 404, 409);

/** Tells the errors that are worth reporting from those that a lagging cache explains, by how long they last. */
export class Failures {
  private readonly byKey = new Map<string, { since: number; message?: string }>();

  note(key: string, error: unknown): void {
    if (error instanceof WatchLostError) return;
    const { since = Date.now(), message } = this.byKey.get(key) ?? {};
    const isRoutine = mayBeCacheLag(error) && Date.now() < since + ROUTINE_MS;
    this.byKey.set(key, { since, message: isRoutine ? message : messageOf(error) });
  }

  clear(key: string): void {
    this.byKey.delete(key);
  }

  /** The last error since the key last succeeded, if it is worth reporting. */
  messageFor(key: string): string | undefined {
    return this.byKey.get(key)?.message;
  }
}

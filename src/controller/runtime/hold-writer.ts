import { keyOf, type KubeObject } from '../../api/object';
import { hasTakenEffect, type HoldPatch } from '../../core/objects/holds';
import type { Cache } from '../../kube/cache';

/** More writes than this to one object within the window mean that someone is undoing them. */
const MAX_WRITES = 4;
const WINDOW_MS = 60_000;
/** A failed NodeMaintenance opens its host several times in a row, and each of those must be put right promptly. */
const MAX_PROMPT_WRITES = 20;
/** From then on the object is written no more often than this. */
const CONTESTED_MS = 5000;

/** Writes one request's holds, such as a cordon, and fails when a webhook or another controller undoes them. */
export class HoldWriter {
  /** The times of the recent writes, by the object's UID. */
  private readonly writes = new Map<string, number[]>();

  async write<T extends KubeObject>(cache: Cache<T>, object: T, patch: HoldPatch): Promise<void> {
    const now = Date.now();
    const recent = (this.writes.get(object.metadata.uid) ?? []).filter((time) => time > now - WINDOW_MS);
    const subject = `${cache.resource.kind} ${keyOf(object.metadata)}`;

    if (recent.length < MAX_PROMPT_WRITES || now >= Math.max(...recent) + CONTESTED_MS) {
      const written = await cache.patch(object, patch);
      this.writes.set(object.metadata.uid, [...recent, now]);
      if (!hasTakenEffect(patch, written)) throw new Error(`a webhook undid the change to ${subject}`);
    }
    if (recent.length >= MAX_WRITES) throw new Error(`something keeps undoing the change to ${subject}`);
  }
}

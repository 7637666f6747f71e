import type { Condition } from '../../src/api/object';

/** In whole seconds, as the API server stores times. */
export const now = (): string => new Date().toISOString().replace(/\.\d+/, '');

/** A Lease's times need six decimals. */
export const microNow = (): string => new Date().toISOString().replace('Z', '000Z');

export const condition = (type: string, holds: boolean, reason?: string, message?: string): Condition => ({
  type,
  status: holds ? 'True' : 'False',
  ...(reason && { reason }),
  ...(message !== undefined && { message }),
});

/** The object's conditions with these put in. A transition time moves only when the status does. */
export function withConditions(
  object: { status?: { conditions?: Condition[] } } | undefined,
  updates: Condition[],
): Condition[] {
  const merged = new Map(object?.status?.conditions?.map((old) => [old.type, old]));
  for (const update of updates) {
    const old = merged.get(update.type);
    const since = old?.status === update.status ? old.lastTransitionTime : undefined;
    merged.set(update.type, { ...update, lastTransitionTime: since ?? now() });
  }
  return [...merged.values()];
}

import { isDeepStrictEqual } from 'node:util';

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Whether a merge patch would change anything. */
export function changes(patch: unknown, current: unknown): boolean {
  if (patch === undefined) return false;
  if (patch === null) return current !== undefined && current !== null;
  // The API server leaves empty lists out.
  if (Array.isArray(patch)) return !isDeepStrictEqual(JSON.parse(JSON.stringify(patch)), current ?? []);
  if (!isRecord(patch)) return patch !== current;
  return Object.entries(patch).some(([key, value]) => changes(value, isRecord(current) ? current[key] : undefined));
}

/** The merge patch that turns `current` into `wanted`, or undefined if they are the same. */
export function patchBetween(current: unknown, wanted: unknown): unknown {
  if (!isRecord(current) || !isRecord(wanted)) return isDeepStrictEqual(current, wanted) ? undefined : (wanted ?? null);
  const entries = Object.keys({ ...current, ...wanted })
    .map((key) => [key, patchBetween(current[key], wanted[key])])
    .filter(([, patch]) => patch !== undefined);
  return entries.length ? Object.fromEntries(entries) : undefined;
}

// How long things took before, by the records.

/** NaN unless both are given. */
export const msBetween = (from = '', to = ''): number => Date.parse(to) - Date.parse(from);

export function medianOf(times: number[]): { ms?: number; records: number } {
  const known = times.filter((time) => time >= 0).sort((a, b) => a - b);
  return { ms: known[Math.floor(known.length / 2)], records: known.length };
}

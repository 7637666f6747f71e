const MS_PER_UNIT: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const DURATION_PART = /(\d+(?:\.\d+)?) *(ms|[dhms]) */g;

/** Milliseconds in "90s" or "1h 30M". A bare number has no unit to go by, so only "0" is accepted. */
export function parseDuration(text: string): number | undefined {
  const tidy = text.trim().toLowerCase();
  if (tidy === '0') return 0;
  if (!tidy || tidy.replace(DURATION_PART, '')) return undefined;
  const parts = [...tidy.matchAll(DURATION_PART)];
  return Math.round(parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (MS_PER_UNIT[unit] ?? 0), 0));
}

const BINARY_SUFFIXES = ['Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const DECIMAL_POWERS: Record<string, number> = { n: -9, u: -6, m: -3, '': 0, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** The value of a Kubernetes quantity, such as "500m", "16Gi" or "1e3". */
export function parseQuantity(text: string): number | undefined {
  const [, amount, suffix = ''] =
    /^([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)([KMGTPE]i|[numkMGTPE])?$/.exec(text) ?? [];
  if (amount === undefined) return undefined;
  const power = DECIMAL_POWERS[suffix];
  if (power === undefined) return Number(amount) * 1024 ** (BINARY_SUFFIXES.indexOf(suffix) + 1);
  return power < 0 ? Number(amount) / 10 ** -power : Number(amount) * 10 ** power;
}

/** Rounded to one decimal, for people. */
export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), BINARY_SUFFIXES.length);
  return `${Number((bytes / 1024 ** power).toFixed(1))}${BINARY_SUFFIXES[power - 1] ?? ''}`;
}

export const toTimestamp = (ms: number): string => new Date(ms).toISOString();

/** As people write it, such as "1h30m". */
export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  const parts = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 };
  return Object.entries(parts).reduce((text, [unit, amount]) => (amount ? text + amount + unit : text), '') || '0s';
}

/** A count, or a percentage of `total`. Never less than one, or a small tenant or site could not be maintained at all. */
export function countOf(limit: number | string, total: number): number {
  const amount = Number.parseInt(String(limit), 10);
  return Math.max(1, String(limit).includes('%') ? Math.floor((total * amount) / 100) : amount);
}

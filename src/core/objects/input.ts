// Each parser takes text as people type it, and gives what the API accepts or else undefined.
import { parseDuration } from './units';

export type Range = readonly [min: number, max: number];

/** Also turns the full-width characters of an input method into ASCII. */
export const tidy = (text: string): string => text.normalize('NFKC').trim();

export const matching =
  (pattern: RegExp) =>
  (text: string): string | undefined =>
    pattern.exec(tidy(text).toLowerCase())?.[0];

export const DNS_LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
export const DNS_NAME = `${DNS_LABEL}(\\.${DNS_LABEL})*`;

export const parseObjectName = matching(new RegExp(`^(?=.{1,253}$)${DNS_NAME}$`));

export function parseCount(text: string, [min, max]: Range): number | undefined {
  const count = /^\d+$/.test(tidy(text)) ? Number(tidy(text)) : NaN;
  return count >= min && count <= max ? count : undefined;
}

export function parseCountOrPercentage(text: string): number | string | undefined {
  const [, amount] = /^(.*)%$/.exec(tidy(text)) ?? [];
  if (amount === undefined) return parseCount(text, [1, 99_999_999]);
  const percentage = parseCount(amount, [1, 100]);
  return percentage && `${percentage}%`;
}

const UNIT_WORDS = /(d)ays?|(h)(?:ou)?rs?|(m)in(?:ute)?s?|(s)ec(?:ond)?s?/g;

/** "1H 30M" is 1h30m, and "5 minutes" is 5m. The API takes no milliseconds, six digits at most and 32 characters. */
export function parseTimeSpan(text: string): string | undefined {
  const short = tidy(text).toLowerCase().replace(UNIT_WORDS, '$1$2$3$4');
  // The spaces go only after this, or "1 30m" would become "130m".
  const ms = parseDuration(short);
  if (ms === 0) return '0s';
  const compact = short.replaceAll(' ', '');
  return ms === undefined || /ms|\d{7}|.{33}/.test(compact) ? undefined : compact;
}

const WEEK_MS = 7 * 86_400_000;

export const parseTimeOfDay = (text: string): string | undefined =>
  /^([01]?\d|2[0-3]):[0-5]\d$/.exec(tidy(text))?.[0].padStart(5, '0');

/** Longer than nothing, and no longer than the limit. */
export function parseLength(text: string, limitMs = Infinity): string | undefined {
  const span = parseTimeSpan(text);
  const ms = parseDuration(span ?? '') ?? 0;
  return ms > 0 && ms <= limitMs ? span : undefined;
}

export const parseWindowLength = (text: string): string | undefined => parseLength(text, WEEK_MS);

/** "america/new york" is America/New_York. */
export function parseTimeZone(text: string): string | undefined {
  try {
    return new Intl.DateTimeFormat('en', { timeZone: tidy(text).replaceAll(' ', '_') }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

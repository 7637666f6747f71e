// Each parser takes text as people type it, and gives what the API accepts or else undefined.
import type { Taint } from '../../api/kubernetes';
import { parseDuration } from '../../core/units';

export type Range = readonly [min: number, max: number];

/** Also turns the full-width characters of an input method into ASCII. */
const tidy = (text: string): string => text.normalize('NFKC').trim();

const matching =
  (pattern: RegExp) =>
  (text: string): string | undefined =>
    pattern.exec(tidy(text).toLowerCase())?.[0];

const DNS_LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const DNS_NAME = `${DNS_LABEL}(\\.${DNS_LABEL})*`;

/** Host names are made from it, which is what limits its length. */
export const parsePoolName = matching(new RegExp(`^(?=.{1,50}$)${DNS_LABEL}$`));
export const parseNamespace = matching(new RegExp(`^(?=.{1,63}$)${DNS_LABEL}$`));
export const parseObjectName = matching(new RegExp(`^(?=.{1,253}$)${DNS_NAME}$`));
export const parseNetwork = matching(new RegExp(`^(?=.{1,253}$)(${DNS_LABEL}/)?${DNS_NAME}$`));

export const parseImage = (text: string): string | undefined => /^\w\S{1,252}$/.exec(tidy(text))?.[0];

export function parseCount(text: string, [min, max]: Range): number | undefined {
  const count = /^\d+$/.test(tidy(text)) ? Number(tidy(text)) : NaN;
  return count >= min && count <= max ? count : undefined;
}

/** "16gi" and "16 GiB" are 16Gi; "16 GB" is 16G. A bare number could be any of them. */
export function parseSize(text: string): string | undefined {
  const [, amount, prefix = '', binary = ''] =
    /^(\d{1,7}(?:\.\d{1,3})?|\.\d{1,3}) *([mgt])(i)?b?$/.exec(tidy(text).toLowerCase()) ?? [];
  return Number(amount) > 0 ? `${Number(amount)}${prefix.toUpperCase()}${binary}` : undefined;
}

/** Whole minutes if it can be, else seconds. */
export function parseTimeout(text: string): string | undefined {
  const seconds = Math.ceil((parseDuration(tidy(text)) ?? NaN) / 1000);
  if (!(seconds < 1_000_000)) return undefined;
  if (seconds > 0 && seconds % 3600 === 0) return `${seconds / 3600}h`;
  return seconds > 0 && seconds % 60 === 0 ? `${seconds / 60}m` : `${seconds}s`;
}

const LABEL_WORD = '[A-Za-z0-9](?:[-\\w.]{0,61}[A-Za-z0-9])?';
const LABEL_KEY = `(?<key>(?:${DNS_NAME}/)?${LABEL_WORD})`;
const LABEL = new RegExp(`^${LABEL_KEY}[=:](?<value>${LABEL_WORD})?$`);
const TAINT = new RegExp(`^${LABEL_KEY}(?:=(?<value>${LABEL_WORD})?)?:(?<effect>\\w+)$`);
const EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];
const MAX_ITEMS = 50;
const MAX_ITEM_LENGTH = 253;

/** Items are parted by commas or spaces, and may have spaces around their signs. */
function parseList<T>(text: string, parse: (item: string) => T | undefined): T[] | undefined {
  const items = tidy(text)
    .replace(/\s+/g, ' ')
    .replace(/ ?([=:]) ?(?![^ ,]*=)/g, '$1')
    .split(/[ ,]/)
    .filter(Boolean)
    .map((item) => (item.length > MAX_ITEM_LENGTH ? undefined : parse(item)));
  return items.length <= MAX_ITEMS && items.every((item) => item !== undefined) ? items : undefined;
}

export function parseLabels(text: string): Record<string, string> | undefined {
  const entries = parseList(text, (item) => {
    const { key, value = '' } = LABEL.exec(item)?.groups ?? {};
    return key === undefined ? undefined : ([key, value] as const);
  });
  const labels = entries && Object.fromEntries(entries);
  // Of two values for one key, one would be lost.
  return entries?.every(([key, value]) => labels?.[key] === value) ? labels : undefined;
}

export const formatLabels = (labels: Record<string, string>): string =>
  Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join(', ');

export const parseTaints = (text: string): Taint[] | undefined =>
  parseList(text, (item) => {
    const { key, value, effect: typed } = TAINT.exec(item)?.groups ?? {};
    const effect = EFFECTS.find((known) => known.toLowerCase() === typed?.toLowerCase());
    return key && effect ? { key, value, effect } : undefined;
  });

export const formatTaint = ({ key, value, effect }: Taint): string => `${key}${value ? `=${value}` : ''}:${effect}`;

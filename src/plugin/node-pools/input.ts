// What the pool forms read, beside the parsers of shared/input.ts and in the same way.
import type { Taint } from '../../api/upstream/kubernetes';
import { DNS_LABEL, DNS_NAME, matching, tidy } from '../shared/forms/input';

/** Host names are made from it, which is what limits its length. */
export const parsePoolName = matching(new RegExp(`^(?=.{1,50}$)${DNS_LABEL}$`));
export const parseNamespace = matching(new RegExp(`^(?=.{1,63}$)${DNS_LABEL}$`));
export const parseNetwork = matching(new RegExp(`^(?=.{1,253}$)(${DNS_LABEL}/)?${DNS_NAME}$`));

export const parseImage = (text: string): string | undefined => /^\w\S{1,252}$/.exec(tidy(text))?.[0];

/** "16gi" and "16 GiB" are 16Gi; "16 GB" is 16G. A bare number could be any of them. */
export function parseSize(text: string): string | undefined {
  const [, amount, prefix = '', binary = ''] =
    /^(\d{1,7}(?:\.\d{1,3})?|\.\d{1,3}) *([mgt])(i)?b?$/.exec(tidy(text).toLowerCase()) ?? [];
  return Number(amount) > 0 ? `${Number(amount)}${prefix.toUpperCase()}${binary}` : undefined;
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

import { DNS_NAME, tidy } from '../../../core/objects/input';

export const LABEL_WORD = '[A-Za-z0-9](?:[-\\w.]{0,61}[A-Za-z0-9])?';
export const LABEL_KEY = `(?<key>(?:${DNS_NAME}/)?${LABEL_WORD})`;
const LABEL = new RegExp(`^${LABEL_KEY}[=:](?<value>${LABEL_WORD})?$`);
const MAX_ITEMS = 50;
const MAX_ITEM_LENGTH = 253;

/** Items are parted by commas or spaces, and may have spaces around their signs. */
export function parseList<T>(text: string, parse: (item: string) => T | undefined): T[] | undefined {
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

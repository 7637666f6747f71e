// What the pool forms read, beside the parsers of shared/forms/input.ts and in the same way.
import type { Taint } from '../../api/upstream/kubernetes';
import { DNS_LABEL, DNS_NAME, matching, tidy } from '../../core/objects/input';
import { isPullSpec } from '../../core/pools/preflight';
import { LABEL_KEY, LABEL_WORD, parseList } from '../shared/forms/labels';

/** Host names are made from it, which is what limits its length. */
export const parsePoolName = matching(new RegExp(`^(?=.{1,50}$)${DNS_LABEL}$`));
export const parseNamespace = matching(new RegExp(`^(?=.{1,63}$)${DNS_LABEL}$`));
export const parseNetwork = matching(new RegExp(`^(?=.{1,253}$)(${DNS_LABEL}/)?${DNS_NAME}$`));

export const parseImage = (text: string): string | undefined => (isPullSpec(tidy(text)) ? tidy(text) : undefined);

/** "16gi" and "16 GiB" are 16Gi; "16 GB" is 16G. A bare number could be any of them. */
export function parseSize(text: string): string | undefined {
  const [, amount, prefix = '', binary = ''] =
    /^(\d{1,7}(?:\.\d{1,3})?|\.\d{1,3}) *([mgt])(i)?b?$/.exec(tidy(text).toLowerCase()) ?? [];
  return Number(amount) > 0 ? `${Number(amount)}${prefix.toUpperCase()}${binary}` : undefined;
}

const TAINT = new RegExp(`^${LABEL_KEY}(?:=(?<value>${LABEL_WORD})?)?:(?<effect>\\w+)$`);
const EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];
export const parseTaints = (text: string): Taint[] | undefined =>
  parseList(text, (item) => {
    const { key, value, effect: typed } = TAINT.exec(item)?.groups ?? {};
    const effect = EFFECTS.find((known) => known.toLowerCase() === typed?.toLowerCase());
    return key && effect ? { key, value, effect } : undefined;
  });

export const formatTaint = ({ key, value, effect }: Taint): string => `${key}${value ? `=${value}` : ''}:${effect}`;

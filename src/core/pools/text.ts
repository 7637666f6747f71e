import type { ServerChoice } from '../../api/ours/pools';
import { cut } from '../../api/text';
import { describeWarnings } from '../requests/findings';

const MAX_NAMES = 5;
const MAX_QUOTE_LENGTH = 300;

/** A short, stable list, or undefined if there is nothing to list. */
export function listOf(names: string[]): string | undefined {
  const shown = names.toSorted().slice(0, MAX_NAMES).join(', ');
  return (names.length > MAX_NAMES ? `${shown} (+${names.length - MAX_NAMES})` : shown) || undefined;
}

/** Another program's words, fit for a status or log. Any address in them may be the discovery image's, with its key. */
export const quote = (text = ''): string =>
  cut(
    text.replace(/https?:\/\/\S+/gi, '[address withheld]').replace(/\beyJ[\w.-]+/g, '[token withheld]'),
    MAX_QUOTE_LENGTH,
  );

/** Adds the servers that a preview would take to its status line. */
export function withServers(line: string, servers: ServerChoice | undefined): string {
  if (!servers?.free) return line;
  const { needed, free, names } = servers;
  const more = free > MAX_NAMES ? ` (+${free - MAX_NAMES})` : '';
  const which = free > needed ? `any ${needed} of these servers` : 'these servers';
  return `${line.replace(/\.?$/, '.')} It would take ${which}: ${names.slice(0, MAX_NAMES).join(', ')}${more}.`;
}

interface Finding {
  reason: string;
  message: string;
}

/** For a preview's status line: the first blocker and the first warning in full, and every other reason by name. */
export function describePreview([first, ...rest]: Finding[], warnings: Finding[]): string | undefined {
  const others = [...new Set(rest.map(({ reason }) => reason))];
  const more = others.length > 0 && `More blockers: ${others.join(', ')}.`;
  return [first?.message, more, describeWarnings(warnings)].filter(Boolean).join(' ') || undefined;
}

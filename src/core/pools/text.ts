const MAX_NAMES = 5;
const MAX_QUOTE_LENGTH = 300;

/** A short, stable list, or undefined if there is nothing to list. */
export function listOf(names: string[]): string | undefined {
  const shown = names.toSorted().slice(0, MAX_NAMES).join(', ');
  return (names.length > MAX_NAMES ? `${shown} (+${names.length - MAX_NAMES})` : shown) || undefined;
}

/** Another program's words, fit for a status or log. Any address in them may be the discovery image's, with its key. */
export const quote = (text = ''): string =>
  text
    .replace(/https?:\/\/\S+/gi, '[address withheld]')
    .replace(/\beyJ[\w.-]+/g, '[token withheld]')
    .slice(0, MAX_QUOTE_LENGTH);

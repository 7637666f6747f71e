import type { Translate } from './i18n';

/**
 * Looks codes up in a table that is translated once per language. The types make the table complete, but a
 * newer controller may still send a code that is not in it, which gets the fallback.
 */
export function vocabulary<Code extends string, Text>(
  build: (t: Translate) => Record<Code, Text>,
  fallback: (code: string) => Text,
): (t: Translate, code: Code) => Text {
  const tables = new WeakMap<Translate, Record<Code, Text>>();
  return (t, code) => {
    const table = tables.get(t) ?? build(t);
    tables.set(t, table);
    return table[code] ?? fallback(code);
  };
}

export const labels = <Code extends string>(
  build: (t: Translate) => Record<Code, string>,
): ((t: Translate, code: Code) => string) => vocabulary(build, (code) => code);

export interface FindingText {
  title: string;
  remedy: string;
  /** Puts the finding's detail into words. Without this, the detail is shown as it came. */
  describe?: (detail: string) => string;
  /** For a warning that tells what will be done, and names no risk. */
  isInformation?: boolean;
}

export const findingTexts = <Code extends string>(
  build: (t: Translate) => Record<Code, FindingText>,
): ((t: Translate, code: Code) => FindingText) => vocabulary(build, (code) => ({ title: code, remedy: '' }));

/** A translated reason, with the name or figure that completes it. */
export const withDetail = (text: string, detail: string | undefined): string => (detail ? `${text} (${detail})` : text);

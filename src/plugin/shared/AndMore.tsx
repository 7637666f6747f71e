import type { ReactNode } from 'react';
import { useT } from './i18n';
import { Subtle } from './Subtle';

/** Ends a list of which a status holds only the first few. */
export function AndMore({ total = 0, listed }: { total: number | undefined; listed: number }): ReactNode {
  const t = useT();
  const count = total - listed;
  return count > 0 && <Subtle>{t('and {{count}} more', { count, defaultValue_one: 'and {{count}} more' })}</Subtle>;
}

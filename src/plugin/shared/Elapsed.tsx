import type { ReactNode } from 'react';
import { useT } from './i18n';
import { formatDuration, useNow } from './time';

function Ticking({ since }: { since: string }): ReactNode {
  return formatDuration(useT(), useNow() - Date.parse(since));
}

/** Keeps counting until it is given an end. */
export function Elapsed({ since, until }: { since: string; until?: string }): ReactNode {
  const t = useT();
  return until ? formatDuration(t, Date.parse(until) - Date.parse(since)) : <Ticking since={since} />;
}

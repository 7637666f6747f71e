import { useEffect, useState } from 'react';
import type { Translate } from './i18n';

/** The time, refreshed every second. Use it in a leaf, so that a whole page does not render with each tick. */
export function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return now;
}

/** The two largest units. Never negative, though the browser's clock may be behind the cluster's. */
export function formatDuration(t: Translate, ms: number): string {
  const total = Math.max(0, Math.floor(ms / 1000));
  const [seconds, minutes] = [total % 60, Math.floor(total / 60) % 60];
  const [hours, days] = [Math.floor(total / 3600) % 24, Math.floor(total / 86_400)];
  if (days > 0) return t('{{days}}d {{hours}}h', { days, hours });
  if (hours > 0) return t('{{hours}}h {{minutes}}m', { hours, minutes });
  if (minutes > 0) return t('{{minutes}}m {{seconds}}s', { minutes, seconds });
  return t('{{seconds}}s', { seconds });
}

/** In the browser's language and zone, which it names. */
export const formatTime = (time: string): string =>
  new Date(time).toLocaleString(undefined, {
    year: 'numeric',
    month: 'short',
    day: 'numeric',
    weekday: 'short',
    hour: 'numeric',
    minute: '2-digit',
    timeZoneName: 'short',
  });

export const localTimeZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;

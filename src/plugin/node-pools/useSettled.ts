import { useEffect, useState } from 'react';
import type { Draft } from '../shared/write';

const PAUSE_MS = 400;

/** The draft once typing has paused. Until then there is none, so a plan is never shown for other input. */
export function useSettled(draft: Draft | undefined): Draft | undefined {
  const json = JSON.stringify(draft);
  const [settled, setSettled] = useState<string | undefined>(json);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(json), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [json]);
  return settled === json ? draft : undefined;
}

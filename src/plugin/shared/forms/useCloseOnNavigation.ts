import { useEffect, useState } from 'react';
import { useLocation } from '../router';

/** The console keeps an overlay open across pages, where it would seem to belong to the wrong one. */
export function useCloseOnNavigation(close: () => void): void {
  const { pathname, search } = useLocation();
  const [openedAt] = useState(pathname + search);
  const hasLeft = openedAt !== pathname + search;
  useEffect(() => {
    if (hasLeft) close();
  }, [hasLeft, close]);
}

import { useState } from 'react';
import { useLocation, useNavigate } from './router';

/** How a list is filtered, sorted and paged. An empty value is the default. */
export interface View {
  get: (name: string) => string;
  set: (changes: Record<string, string>) => void;
}

function viewOf(search: string, onChange: (search: string) => void): View {
  return {
    get: (name) => new URLSearchParams(search).get(name) ?? '',
    set(changes) {
      const query = new URLSearchParams(search);
      for (const [name, value] of Object.entries(changes)) {
        if (value) query.set(name, value);
        else query.delete(name);
      }
      const text = query.toString();
      onChange(text && `?${text}`);
    },
  };
}

export const useLocalView = (): View => viewOf(...useState(''));

/** Kept in the address, so that Back, a reload and a link all show the same rows. For one list on a page. */
export function useUrlView(): View {
  const { pathname, search } = useLocation();
  const navigate = useNavigate();
  // The router renders some time after a keystroke, and a text field that waited for it would lose the next one.
  const [pending, setPending] = useState<string>();
  if (pending === search) setPending(undefined);
  return viewOf(pending ?? search, (next) => {
    setPending(next);
    void navigate({ pathname, search: next }, { replace: true });
  });
}

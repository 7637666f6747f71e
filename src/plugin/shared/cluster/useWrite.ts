import { useState } from 'react';
import { useT } from '../i18n';
import { messageOf, Overtaken } from './write';

export interface Write {
  busy: boolean;
  /** The server's reason for refusing the last attempt. */
  error?: string;
  run: (write: () => Promise<unknown>) => void;
}

export function useWrite(onSuccess?: () => void): Write {
  const t = useT();
  const [state, setState] = useState<Omit<Write, 'run'>>({ busy: false });
  const describe = (error: unknown): string =>
    error instanceof Overtaken
      ? t('It changed or was deleted in the meantime, so nothing was done. Look again.')
      : messageOf(error);
  const run: Write['run'] = (write) => {
    if (state.busy) return;
    setState({ busy: true });
    write().then(
      () => {
        setState({ busy: false });
        onSuccess?.();
      },
      (error: unknown) => setState({ busy: false, error: describe(error) }),
    );
  };
  return { ...state, run };
}

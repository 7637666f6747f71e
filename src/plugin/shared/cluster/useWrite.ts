import { useState } from 'react';
import { messageOf } from './write';

export interface Write {
  busy: boolean;
  /** The server's reason for refusing the last attempt. */
  error?: string;
  run: (write: () => Promise<unknown>) => void;
}

export function useWrite(onSuccess?: () => void): Write {
  const [state, setState] = useState<Omit<Write, 'run'>>({ busy: false });
  const run: Write['run'] = (write) => {
    if (state.busy) return;
    setState({ busy: true });
    write().then(
      () => {
        setState({ busy: false });
        onSuccess?.();
      },
      (error: unknown) => setState({ busy: false, error: messageOf(error) }),
    );
  };
  return { ...state, run };
}

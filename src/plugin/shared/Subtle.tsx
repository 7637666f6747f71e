import type { PropsWithChildren, ReactNode } from 'react';
import './shared.css';

/** A second, quieter line. */
export const Subtle = ({ children }: PropsWithChildren): ReactNode => (
  <div className="guest-drain-subtle">{children}</div>
);

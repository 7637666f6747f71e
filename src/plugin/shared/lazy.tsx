// eslint-disable-next-line no-restricted-syntax -- This is the one place that may use React's own.
import { type ComponentType, type FunctionComponent, lazy as suspending, Suspense } from 'react';

/**
 * A component whose code is fetched when it is first shown. It brings its own boundary: console 4.20 has none around
 * a dialog, and would hide the whole page meanwhile.
 */
export function lazy<P extends object>(load: () => Promise<{ default: ComponentType<P> }>): FunctionComponent<P> {
  const Component = suspending(load) as unknown as ComponentType<P>;
  return (props) => (
    <Suspense fallback={null}>
      <Component {...props} />
    </Suspense>
  );
}

import { lazy } from '../shared/lazy';

export const StartDialog = lazy(() => import('./start/StartDialog'));

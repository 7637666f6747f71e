import { lazy } from '../shared/lazy';

export const MaintainHostDialog = lazy(() => import('./MaintainHostDialog'));

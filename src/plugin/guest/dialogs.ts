import { lazy } from '../shared/lazy';

export const MaintainGuestDialog = lazy(() => import('./MaintainGuestDialog'));
export const ForceDialog = lazy(() => import('./ForceDialog'));
export const ExtendDialog = lazy(() => import('./ExtendDialog'));

import { lazy } from 'react';

// Menus load with every Node and VM list. These load only when someone opens them.
export const MaintainHostDialog = lazy(() => import('./MaintainHostDialog'));
export const MaintainGuestDialog = lazy(() => import('./MaintainGuestDialog'));
export const EndDialog = lazy(() => import('./EndDialog'));
export const ForceDialog = lazy(() => import('./ForceDialog'));

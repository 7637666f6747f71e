import { lazy } from 'react';

export const MaintainHostDialog = lazy(() => import('./MaintainHostDialog'));

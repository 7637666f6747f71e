import { lazy } from 'react';

export const StartDialog = lazy(() => import('./start/StartDialog'));

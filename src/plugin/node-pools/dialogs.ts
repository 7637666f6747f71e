import { lazy } from '../shared/lazy';

// These two bring the YAML writer with them, which most visits to the tab never need.
export const AddPoolWizard = lazy(() => import('./add/AddPoolWizard'));
export const MoveDialog = lazy(() => import('./move/MoveDialog'));

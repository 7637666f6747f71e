import { lazy } from '../shared/lazy';

// Menus load with every Node and VM list. A dialog loads only when someone opens it.
export const EndDialog = lazy(() => import('./EndDialog'));

export { findMisfits, isPinned } from './placement/misfits';
export { type Amounts, amountsOf, requestsOf, sumOf } from './placement/resources';

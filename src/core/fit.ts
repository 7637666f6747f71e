export { explainMisfits, findMisfits } from './placement/misfits';
export { isPinned, type Refusal, refusalsOn } from './placement/refusals';
export { type Amounts, amountsOf, requestsOf, sumOf } from './placement/resources';
export type { RuleName } from './placement/rules';

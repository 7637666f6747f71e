// What the schema cannot check. Admission refuses these, and the planner reports any that got past it.

import type { RolloutSpec } from '../../api/ours/rollouts';
import { whyInvalidWindow } from './windows';

const NAME = '[A-Za-z0-9]([-\\w.]{0,61}[A-Za-z0-9])?';
const LABEL_KEY = new RegExp(`^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?${NAME}$`);
const LABEL_VALUE = new RegExp(`^(${NAME})?$`);

/** A mistyped key matches no host, and so under NotIn or DoesNotExist it would select them all. */
function whyInvalidSelector(selector: RolloutSpec['hostSelector']): string | undefined {
  const { matchLabels = {}, matchExpressions = [], ...unknown } = selector;
  const [field] = Object.keys(unknown);
  if (field !== undefined) return `has no field ${JSON.stringify(field)}; labels go under matchLabels`;

  const keys = [...Object.keys(matchLabels), ...matchExpressions.map(({ key }) => key)];
  const key = keys.find((one) => !LABEL_KEY.test(one));
  if (key !== undefined) return `names ${JSON.stringify(key)}, which cannot be a label's key`;

  const values = [...Object.values(matchLabels), ...matchExpressions.flatMap(({ values = [] }) => values)];
  const value = values.find((one) => !LABEL_VALUE.test(one));
  return value === undefined ? undefined : `names ${JSON.stringify(value)}, which cannot be a label's value`;
}

export function whyInvalid({ hostSelector, windows = [] }: RolloutSpec): string | undefined {
  const ofSelector = whyInvalidSelector(hostSelector);
  if (ofSelector) return `spec.hostSelector ${ofSelector}`;
  const problems = windows.map(whyInvalidWindow);
  const index = problems.findIndex(Boolean);
  return index < 0 ? undefined : `spec.windows[${index}].${problems[index]}`;
}

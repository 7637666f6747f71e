import type { LabelSelector } from '../../src/api/upstream/kubernetes';

export function selects(
  { matchLabels = {}, matchExpressions = [] }: LabelSelector = {},
  labels: Record<string, string> = {},
): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values }) => {
      const value = labels[key];
      const matches = value !== undefined && (!values?.length || values.includes(value));
      return matches === (operator === 'In' || operator === 'Exists');
    })
  );
}

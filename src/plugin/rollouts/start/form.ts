import type { EndWhen } from '../../../api/ours/reasons';
import { type Weekday, WEEKDAYS } from '../../../api/ours/rollout-reasons';
import type { RolloutSpec, RolloutWindow } from '../../../api/ours/rollouts';
import type { Node } from '../../../api/upstream/kubernetes';
import {
  parseCountOrPercentage,
  parseLength,
  parseTimeOfDay,
  parseTimeZone,
  parseWindowLength,
  tidy,
} from '../../../core/objects/input';
import { parseLabels } from '../../shared/forms/labels';
import { localTimeZone } from '../../shared/time';

/** A selector cannot name a Node, so chosen hosts go by this label. */
export const HOSTNAME_LABEL = 'kubernetes.io/hostname';

/** What has been typed and ticked. */
export interface RolloutForm {
  scope: 'all' | 'labels' | 'chosen';
  labels: string;
  /** The names of Nodes. */
  chosen: string[];
  maxConcurrent: string;
  endWhen: EndWhen;
  skipBlockedAfter: string;
  hasWindow: boolean;
  days: Weekday[];
  start: string;
  duration: string;
  timeZone: string;
}

export interface FormProps {
  form: RolloutForm;
  onChange: (change: Partial<RolloutForm>) => void;
}

export const newForm = (host?: string): RolloutForm => ({
  scope: host ? 'chosen' : 'all',
  labels: '',
  chosen: host ? [host] : [],
  maxConcurrent: '1',
  endWhen: 'Manual',
  skipBlockedAfter: '',
  hasWindow: false,
  days: ['Sat'],
  start: '08:00',
  duration: '8h',
  timeZone: localTimeZone(),
});

/** Empty labels or no chosen host would be the empty selector, which is every host, so they give none. */
export function selectorOf(
  { scope, labels, chosen }: RolloutForm,
  hosts: Node[],
): RolloutSpec['hostSelector'] | undefined {
  if (scope === 'all') return {};
  if (scope === 'labels') {
    const matchLabels = parseLabels(labels);
    return matchLabels && Object.keys(matchLabels).length > 0 ? { matchLabels } : undefined;
  }
  const values = hosts.flatMap(
    ({ metadata }) => (chosen.includes(metadata.name) && metadata.labels?.[HOSTNAME_LABEL]) || [],
  );
  return values.length > 0 ? { matchExpressions: [{ key: HOSTNAME_LABEL, operator: 'In', values }] } : undefined;
}

function windowOf(form: RolloutForm): RolloutWindow | undefined {
  const days = WEEKDAYS.filter((day) => form.days.includes(day));
  const [start, duration, timeZone] = [
    parseTimeOfDay(form.start),
    parseWindowLength(form.duration),
    parseTimeZone(form.timeZone),
  ];
  return days.length > 0 && start && duration && timeZone ? { days, start, duration, timeZone } : undefined;
}

/** Undefined while any field is wrong, so that a mistake never widens a rollout. */
export function specOf(form: RolloutForm, hosts: Node[]): Partial<RolloutSpec> | undefined {
  const hostSelector = selectorOf(form, hosts);
  const maxConcurrent = parseCountOrPercentage(form.maxConcurrent);
  const window = form.hasWindow ? windowOf(form) : undefined;
  const skipBlockedAfter = parseLength(form.skipBlockedAfter);
  if (
    !hostSelector ||
    !maxConcurrent ||
    (form.hasWindow && !window) ||
    (tidy(form.skipBlockedAfter) && !skipBlockedAfter)
  )
    return undefined;
  return { hostSelector, maxConcurrent, windows: window && [window], endWhen: form.endWhen, skipBlockedAfter };
}

export const toggled = <T>(items: T[], item: T): T[] =>
  items.includes(item) ? items.filter((other) => other !== item) : [...items, item];

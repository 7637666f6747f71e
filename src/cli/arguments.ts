// Each parser takes a flag's value as people type it. commander puts the flag's name before the error.

import { InvalidArgumentError, Option } from 'commander';
import { type Weekday, WEEKDAYS } from '../api/ours/rollout-reasons';
import type { RolloutSpec, RolloutWindow } from '../api/ours/rollouts';
import * as input from '../core/objects/input';
import { parseDuration, toTimestamp } from '../core/objects/units';

const orElse =
  <T>(parse: (text: string) => T | undefined, advice: string) =>
  (text: string): T => {
    const value = parse(text);
    if (value === undefined) throw new InvalidArgumentError(advice);
    return value;
  };

export const objectName = orElse(input.parseObjectName, 'A name has only letters, digits, dashes and dots.');

export const timeSpan = orElse(input.parseTimeSpan, 'Give a duration with units, such as 90s or 1h30m.');

export const milliseconds = (text: string): number => parseDuration(timeSpan(text)) ?? 0;

export const countOrPercentage = orElse(
  input.parseCountOrPercentage,
  'Give a count of at least 1, or a percentage from 1% to 100%.',
);

export const someText = orElse((text) => text.trim() || undefined, 'It is empty.');

/** Only with its zone: the same words would mean another moment on a colleague's machine. */
function parseTime(text: string): number | undefined {
  const [, day, rest] =
    /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))$/.exec(input.tidy(text).toUpperCase()) ??
    [];
  // Date.parse would take 30 February for a day in March.
  const isRealDay = day && new Date(day).toJSON()?.startsWith(day);
  return (isRealDay && Date.parse(`${day}T${rest}`)) || undefined;
}

const timeOrSpan = (direction: 1 | -1): ((text: string) => string) =>
  orElse((text) => {
    const spanMs = parseDuration(input.parseTimeSpan(text) ?? '');
    const time = spanMs === undefined ? parseTime(text) : Date.now() + direction * spanMs;
    return time === undefined ? undefined : toTimestamp(time);
  }, 'Give a duration such as 12h, or a time with its zone such as 2027-01-09T08:00:00Z.');

export const timeAhead = timeOrSpan(1);
export const timeAgo = timeOrSpan(-1);

/** For a flag that may be repeated. */
export const each =
  <T>(parse: (text: string) => T | T[]) =>
  (text: string, earlier: T[] = []): T[] =>
    earlier.concat(parse(text));

const fold = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, '');

/** "live-migrate" is LiveMigrate. */
export const choiceOf = (flags: string, description: string, choices: readonly string[]): Option =>
  new Option(flags, description)
    .choices(choices)
    .argParser(
      orElse((text) => choices.find((choice) => fold(choice) === fold(text)), `Give one of ${choices.join(', ')}.`),
    );

type Requirement = NonNullable<RolloutSpec['hostSelector']['matchExpressions']>[number];

function parseRequirement(text: string): Requirement | undefined {
  const [, not, bare] = /^(!?)\s*([\w./-]+)$/.exec(text) ?? [];
  if (bare) return { key: bare, operator: not ? 'DoesNotExist' : 'Exists' };
  const [, key, sign = '', values = ''] =
    /^([\w./-]+)\s*(!=|==?)\s*([\w.-]*)$/.exec(text) ??
    /^([\w./-]+)\s+(in|notin)\s*\(([\w\s,.-]+)\)$/i.exec(text) ??
    [];
  const operator = /^(!|not)/i.test(sign) ? 'NotIn' : 'In';
  return key ? { key, operator, values: values.split(',').map((value) => value.trim()) } : undefined;
}

/** As kubectl's. An empty one is refused, since an unset shell variable must not select every host. */
export const labelSelector = orElse((text): RolloutSpec['hostSelector'] | undefined => {
  const matchExpressions = text.split(/,(?![^(]*\))/).map((part) => parseRequirement(part.trim()));
  return matchExpressions.every((one) => one !== undefined) ? { matchExpressions } : undefined;
}, 'Give a label selector, such as rack=r1 or "rack in (r1,r2),!spare".');

const DAY_NAMES = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];

/** "Sat,Sun" or "Mon-Fri". A range may run over the weekend. */
function parseDays(text: string): Weekday[] | undefined {
  const indexOf = (day: string): number =>
    DAY_NAMES.findIndex((name) => day.length >= 3 && name.startsWith(day.toLowerCase()));
  const ranges = text.split(',').map((range) => range.split('-').map(indexOf));
  if (ranges.some((range) => range.length > 2 || range.includes(-1))) return undefined;
  const daysFrom = (from: number, to: number): number => (to - from + 7) % 7;
  return WEEKDAYS.filter((_, day) =>
    ranges.some(([first = 0, last = first]) => daysFrom(first, day) <= daysFrom(first, last)),
  );
}

export const window = orElse((text): RolloutWindow | undefined => {
  const [, dayList, time = '', length = '', zone = ''] =
    /^(?:([a-z][a-z, -]*?) +)?(\d\S*) +(\d.*?) +([a-z][\w/+-]*)$/i.exec(input.tidy(text)) ?? [];
  const days = dayList === undefined ? [...WEEKDAYS] : parseDays(dayList.replaceAll(' ', ''));
  const [start, duration, timeZone] = [
    input.parseTimeOfDay(time),
    input.parseWindowLength(length),
    input.parseTimeZone(zone),
  ];
  return days && start && duration && timeZone ? { days, start, duration, timeZone } : undefined;
}, 'Give days (or none for every day), a start, a length of up to 7d and a time zone, such as "Sat,Sun 22:00 8h Europe/Berlin".');

/** Splits off what follows `--`, and respells the forms that kubectl takes and commander does not. */
export function splitArguments(words: string[]): { own: string[]; command?: string[] } {
  const dashes = words.indexOf('--');
  const own = (dashes < 0 ? words : words.slice(0, dashes)).flatMap((word) => {
    if (/^--dry-run=(client|server|true)$/.test(word)) return '--dry-run';
    return /^-[nol]=/.test(word) ? [word.slice(0, 2), word.slice(3)] : word;
  });
  return { own, command: dashes < 0 ? undefined : words.slice(dashes + 1) };
}

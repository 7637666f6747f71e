import { Temporal } from 'temporal-polyfill';
import { WEEKDAYS } from '../../api/ours/rollout-reasons';
import type { RolloutSpec, RolloutWindow } from '../../api/ours/rollouts';
import { parseDuration } from '../objects/units';

const MAX_DAYS = 7;
const MAX_DURATION_MS = MAX_DAYS * 86_400_000;
const TIME_OF_DAY = /^([01]?\d|2[0-3]):[0-5]\d$/;

/** Not by Intl, which takes BST for Bangladesh. Temporal also takes offsets and whole times, which follow no daylight saving. */
function isZone(timeZone: string): boolean {
  try {
    return /^[a-z]/i.test(timeZone) && Boolean(new Temporal.ZonedDateTime(0n, timeZone));
  } catch {
    return false;
  }
}

export function whyInvalidWindow({ start, duration, timeZone }: RolloutWindow): string | undefined {
  if (!isZone(timeZone))
    return `timeZone ${JSON.stringify(timeZone)} is no IANA time zone, such as Europe/Berlin or UTC`;
  if (!TIME_OF_DAY.test(start)) return `start ${JSON.stringify(start)} is no time of day from "00:00" to "23:59"`;
  const length = parseDuration(duration) ?? 0;
  return length > 0 && length <= MAX_DURATION_MS
    ? undefined
    : `duration ${JSON.stringify(duration)} must have units and be more than 0s and at most ${MAX_DAYS}d, such as 9h or 1h30m`;
}

interface Opening {
  from: number;
  until: number;
}

/**
 * The start is by the zone's clocks and the duration is elapsed time. A start that daylight saving skips comes late by
 * the skipped time, and one that it repeats counts the first time.
 */
function nextOpening({ days, start, duration, timeZone }: RolloutWindow, time: number): Opening {
  const length = parseDuration(duration) ?? 0;
  const plainTime = Temporal.PlainTime.from(start.padStart(5, '0'));
  const earliest = Temporal.Instant.fromEpochMilliseconds(Math.floor(time - length)).toZonedDateTimeISO(timeZone);
  for (let date = earliest.toPlainDate().subtract({ days: 1 }); ; date = date.add({ days: 1 })) {
    if (days?.length && !days.some((day) => WEEKDAYS.indexOf(day) + 1 === date.dayOfWeek)) continue;
    const from = date.toZonedDateTime({ timeZone, plainTime }).epochMilliseconds;
    if (from + length > time) return { from, until: from + length };
  }
}

/** The first moment from `time` on at which a host may be started, and when that stops being so. Windows must be valid. */
export function nextStart({ notBefore, windows = [] }: RolloutSpec, time: number): Opening {
  const due = Math.max(time, Date.parse(notBefore ?? '') || time);
  const [first] = windows.map((window) => nextOpening(window, due)).sort((a, b) => a.from - b.from);
  return { from: Math.max(due, first?.from ?? due), until: first?.until ?? Infinity };
}

import type { KubeObject } from '../../src/api/object';

export const FAULT_PREFIX = 'lab.guestdrain.io/';
/** The simulators do not see objects with this label, so a benchmark can make thousands. */
export const INERT_LABEL = `${FAULT_PREFIX}inert`;

/** Annotations that steer the simulators; docs/lab.md describes each. */
export type Fault =
  | 'ready-after'
  | 'stop-after'
  | 'complete-after'
  | 'attach-after'
  | 'detach-after'
  | 'kubelet'
  | 'power'
  | 'notice-after'
  | 'boot-after'
  | 'shutdown-after'
  | 'pending-after'
  | 'migrate-after'
  | 'migration'
  | 'give-up-after'
  | 'not-migratable'
  | 'address'
  | 'place'
  | 'outdated'
  | 'capk-deadline'
  | 'api'
  | 'answer-after'
  | 'credentials'
  | 'unneeded-after'
  | 'retry-after'
  | 'round-lasts'
  | 'lease-lasts'
  | 'refresh-after'
  | 'capk'
  | 'hotplug';

export const faultOf = (object: KubeObject | undefined, fault: Fault): string | undefined =>
  object?.metadata.annotations?.[FAULT_PREFIX + fault]?.trim();

export const hasFault = (object: KubeObject | undefined, fault: Fault, value: string): boolean =>
  faultOf(object, fault)?.toLowerCase() === value;

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const PART = /(\d+(?:\.\d+)?)\s*(ms|s|m|h)\s*/g;

/** Milliseconds in "8s", "1m30s" or "never". */
export function parseDelay(text: string): number {
  const tidy = text.trim().toLowerCase();
  if (tidy === 'never') return Infinity;
  if (tidy === '0') return 0;
  if (!tidy || tidy.replace(PART, '')) throw new Error(`"${text}" is not a delay such as 500ms, 8s, 1m30s or never`);
  return [...tidy.matchAll(PART)].reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0),
    0,
  );
}

export function delayOf(object: KubeObject | undefined, fault: Fault, defaultMs: number): number {
  const text = faultOf(object, fault);
  return text === undefined ? defaultMs : parseDelay(text);
}

import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import limits from '../../../charts/guest-drain/files/limits.json';
import {
  COUNT_OR_PERCENTAGE,
  NOT_A_COUNT_OR_PERCENTAGE,
  settings as policy,
} from '../../api/ours/schemas/maintenance-policy';
import { DEFAULT_POLICY, effectivePolicy } from '../../core/tenants/policy';
import { parseDuration } from '../../core/objects/units';
import { messageOf } from '../../kube/errors';

export const NAMESPACE_NAME = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
export const WEBHOOK_TOKEN = /^[\w-]{16,}$/;

// Patterns, not refinements: the chart's values schema is made from these, and only a pattern reaches Helm.
// What no pattern can say is in the chart's limits.json, which its templates check too.
const NOT_A_DURATION = 'must be a duration with units, such as 90s or 1h30m';
const durationText = z
  .string(NOT_A_DURATION)
  .regex(/^ *(0 *|([0-9]+(\.[0-9]+)? *([mM][sS]|[dhmsDHMS]) *)+)$/, NOT_A_DURATION);
const milliseconds = durationText.transform((text) => parseDuration(text) ?? 0);
const namespace = z.string().regex(NAMESPACE_NAME, 'must be the name of a namespace');
const namespaces = z.array(namespace).default([]);

const NOT_A_TAINT_KEY = "must be a taint's key, such as example.com/drain, with no value or effect";
const taintKey = z
  .string()
  .regex(
    /^[ \t\r\n]*([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?[ \t\r\n]*$/,
    NOT_A_TAINT_KEY,
  )
  .regex(/^[ \t\r\n]*([^/]{1,253}\/)?[^/]+$/, NOT_A_TAINT_KEY)
  .trim();
export const imageName = z.string().regex(/^([A-Za-z0-9[][\]A-Za-z0-9_.:/@-]*)?$/, "must be an image's name");

const drainDefaults = z.strictObject({
  ...policy.shape.drain.shape,
  timeout: durationText,
  loadBalancerDelay: durationText,
});

const policyDefaults = z
  .strictObject({
    ...policy.shape,
    maxUnavailable: z.union(
      [z.int().min(1, NOT_A_COUNT_OR_PERCENTAGE), z.string().regex(COUNT_OR_PERCENTAGE, NOT_A_COUNT_OR_PERCENTAGE)],
      NOT_A_COUNT_OR_PERCENTAGE,
    ),
    recoveryTimeout: durationText,
    notice: z.strictObject({ lead: durationText, maxPostpone: durationText }).partial(),
    drain: drainDefaults.partial(),
  })
  .partial()
  .transform((given) => effectivePolicy(DEFAULT_POLICY, given));

export const configSchema = z.strictObject({
  policyDefaults: policyDefaults.prefault({}),
  drainTaints: z.array(taintKey).default(['kubevirt.io/drain']),
  retention: z
    .strictObject({ records: milliseconds.prefault('7d'), previews: milliseconds.prefault('1h') })
    .prefault({}),
  medik8s: z.strictObject({ leaseNamespace: namespace.default('medik8s-leases') }).prefault({}),
  pools: z
    .strictObject({
      virtualMachines: z
        .strictObject({ enabled: z.boolean().default(true), namespaces, agentNamespaces: namespaces })
        .prefault({}),
      bareMetal: z
        .strictObject({
          enabled: z.boolean().default(false),
          agentNamespaces: namespaces,
          providerImage: imageName.default(''),
        })
        .prefault({}),
    })
    .prefault({}),
  shutdownDelay: milliseconds.prefault('5s'),
  leaseDuration: milliseconds.prefault('15s'),
});

export type Config = z.output<typeof configSchema>;

/** The chart has some of the settings under "controller". */
const settingOf = (chartValue: string): string => chartValue.replace(/^controller\./, '');

function breachesOfLimits(config: Config): string[] {
  const valueOf = (chartValue: string): unknown =>
    settingOf(chartValue)
      .split('.')
      .reduce<unknown>((parent, key) => (parent as Record<string, unknown>)[key], config);
  const toMs = (value: unknown): number => (typeof value === 'number' ? value : (parseDuration(String(value)) ?? 0));
  return limits.durations.flatMap(({ value, min, max }) => {
    const ms = toMs(valueOf(value));
    if (ms < toMs(min)) return `${settingOf(value)}: must be at least ${min}`;
    return ms > toMs(max) ? `${settingOf(value)}: must be at most ${max}` : [];
  });
}

export function parseConfig(text: string): Config {
  const { data, error } = configSchema.safeParse(parse(text) ?? {});
  const problems = error
    ? error.issues.map(({ path, message }) => `${path.join('.') || 'top level'}: ${message}`)
    : breachesOfLimits(data);
  if (error || problems.length > 0) throw new Error(problems.join('; '));
  return data;
}

export function loadConfig(file: string | undefined): Config {
  try {
    return parseConfig(file ? readFileSync(file, 'utf8') : '');
  } catch (error) {
    throw new Error(`cannot use the configuration in ${file}: ${messageOf(error)}`, { cause: error });
  }
}

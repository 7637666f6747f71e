import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import { COUNT_OR_PERCENTAGE, NOT_A_COUNT_OR_PERCENTAGE, settings as policy } from '../api/schemas/maintenance-policy';
import { DEFAULT_POLICY } from '../core/policy';
import { parseDuration } from '../core/units';
import { messageOf } from '../kube/errors';

export const NAMESPACE_NAME = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;

// Patterns, not refinements: the chart's values schema is made from these, and only a pattern reaches Helm.
const NOT_A_DURATION = 'must be a duration with units, such as 90s or 1h30m';
const durationText = z
  .string(NOT_A_DURATION)
  .regex(/^ *(0 *|([0-9]+(\.[0-9]+)? *([mM][sS]|[dhmsDHMS]) *)+)$/, NOT_A_DURATION);
const milliseconds = durationText.transform((text) => parseDuration(text) ?? 0);
const namespace = z.string().regex(NAMESPACE_NAME, 'must be the name of a namespace');
const namespaces = z.array(namespace).default([]);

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
    drain: drainDefaults.partial(),
  })
  .partial()
  .transform((given) => ({ ...DEFAULT_POLICY, ...given, drain: { ...DEFAULT_POLICY.drain, ...given.drain } }));

export const configSchema = z.strictObject({
  policyDefaults: policyDefaults.prefault({}),
  drainTaints: z.array(z.string().trim().min(1)).default(['kubevirt.io/drain']),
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
          providerImage: z.string().default(''),
        })
        .prefault({}),
    })
    .prefault({}),
  shutdownDelay: milliseconds.prefault('5s'),
  leaseDuration: milliseconds.pipe(z.number().min(3000, 'must be at least 3s')).prefault('15s'),
});

export type Config = z.output<typeof configSchema>;

export function parseConfig(text: string): Config {
  const result = configSchema.safeParse(parse(text) ?? {});
  if (result.success) return result.data;
  throw new Error(
    result.error.issues.map(({ path, message }) => `${path.join('.') || 'top level'}: ${message}`).join('; '),
  );
}

export function loadConfig(file: string | undefined): Config {
  try {
    return parseConfig(file ? readFileSync(file, 'utf8') : '');
  } catch (error) {
    throw new Error(`cannot use the configuration in ${file}: ${messageOf(error)}`, { cause: error });
  }
}

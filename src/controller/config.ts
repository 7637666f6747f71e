import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import { settings as policy } from '../api/schemas/maintenance-policy';
import { DEFAULT_POLICY } from '../core/policy';
import { parseDuration } from '../core/units';
import { messageOf } from '../kube/errors';

const NOT_A_DURATION = 'must be a duration with units, such as 90s or 1h30m';
const durationText = z.string(NOT_A_DURATION).refine((text) => parseDuration(text) !== undefined, NOT_A_DURATION);
const milliseconds = durationText.transform((text) => parseDuration(text) ?? 0);
const names = z.array(z.string().trim().min(1)).default([]);

const drainDefaults = z.strictObject({
  ...policy.shape.drain.shape,
  timeout: durationText,
  loadBalancerDelay: durationText,
});

const policyDefaults = z
  .strictObject({
    ...policy.shape,
    maxUnavailable: policy.shape.maxUnavailable.refine(
      (value) => /^ *([1-9]\d*|([1-9]\d?|100) *%) *$/.test(String(value)),
      'must be a count of at least 1, or a percentage from 1% to 100%',
    ),
    recoveryTimeout: durationText,
    drain: drainDefaults.partial(),
  })
  .partial()
  .transform((given) => ({ ...DEFAULT_POLICY, ...given, drain: { ...DEFAULT_POLICY.drain, ...given.drain } }));

const schema = z.strictObject({
  policyDefaults: policyDefaults.prefault({}),
  drainTaints: names.default(['kubevirt.io/drain']),
  retention: z
    .strictObject({ records: milliseconds.prefault('7d'), previews: milliseconds.prefault('1h') })
    .prefault({}),
  medik8s: z.strictObject({ leaseNamespace: z.string().min(1).default('medik8s-leases') }).prefault({}),
  pools: z
    .strictObject({
      virtualMachines: z
        .strictObject({ enabled: z.boolean().default(true), namespaces: names, agentNamespaces: names })
        .prefault({}),
      bareMetal: z
        .strictObject({
          enabled: z.boolean().default(false),
          agentNamespaces: names,
          providerImage: z.string().default(''),
        })
        .prefault({}),
    })
    .prefault({}),
  shutdownDelay: milliseconds.prefault('5s'),
  leaseDuration: milliseconds.pipe(z.number().min(3000, 'must be at least 3s')).prefault('15s'),
});

export type Config = z.output<typeof schema>;

export function parseConfig(text: string): Config {
  const result = schema.safeParse(parse(text) ?? {});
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

import { z } from 'zod';
import { configSchema } from '../src/controller/config';

const { shutdownDelay, leaseDuration, ...settings } = configSchema.shape;
const passedOn = z.record(z.string(), z.unknown());

/** Becomes values.schema.json, so that Helm refuses a typing mistake before anything is installed. */
export const chartValues = z.strictObject({
  global: passedOn.optional(),
  image: z.strictObject({
    repository: z.string().min(1),
    tag: z.string(),
    pullPolicy: z.enum(['Always', 'IfNotPresent', 'Never']),
    pullSecrets: z.array(z.strictObject({ name: z.string() })),
  }),
  ...settings,
  controller: z.strictObject({
    replicas: z.int().min(0),
    logLevel: z.enum(['debug', 'info', 'warn', 'error']),
    shutdownDelay,
    leaseDuration,
    webhookToken: z.string().regex(/^([A-Za-z0-9][A-Za-z0-9-]{14,251}[A-Za-z0-9])?$/),
    priorityClassName: z.string(),
    nodeSelector: z.record(z.string(), z.string()),
    tolerations: z.array(passedOn),
    resources: passedOn,
  }),
  plugin: z.strictObject({
    enabled: z.boolean(),
    activate: z.boolean(),
    replicas: z.int().min(1),
    resources: passedOn,
  }),
  networkPolicy: z.strictObject({ enabled: z.boolean(), apiServers: z.array(passedOn) }),
  monitoring: z.strictObject({ enabled: z.boolean() }),
});

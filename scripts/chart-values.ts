import { z } from 'zod';
import { configSchema, imageName, WEBHOOK_TOKEN } from '../src/controller/runtime/config';

const { shutdownDelay, leaseDuration, policyDefaults, drainTaints, retention, medik8s, pools } = configSchema.shape;
const { virtualMachines, bareMetal } = pools.unwrap().shape;
const passedOn = z.record(z.string(), z.unknown());

/** Becomes values.schema.json, so that Helm refuses a typing mistake before anything is installed. */
export const chartValues = z.strictObject({
  global: passedOn.optional(),
  image: z.strictObject({
    repository: imageName.min(1),
    tag: z.string().regex(/^([A-Za-z0-9_][A-Za-z0-9_.-]{0,127}(@[a-z0-9]+:[a-f0-9]{32,})?)?$/),
    pullPolicy: z.enum(['Always', 'IfNotPresent', 'Never']),
    pullSecrets: z.array(z.strictObject({ name: z.string() })),
  }),
  // Helm drops a value that is set to null. These must stay: the templates would pass the null on, or would grant rights
  // that differ from the controller's default.
  policyDefaults: policyDefaults.unwrap(),
  drainTaints: drainTaints.unwrap(),
  retention: retention.unwrap(),
  medik8s: medik8s.unwrap().meta({ required: ['leaseNamespace'] }),
  pools: z.strictObject({
    virtualMachines: virtualMachines.unwrap().meta({ required: ['enabled'] }),
    bareMetal: bareMetal.unwrap(),
  }),
  controller: z.strictObject({
    replicas: z.int().min(0),
    logLevel: z.enum(['debug', 'info', 'warn', 'error']),
    shutdownDelay: shutdownDelay.unwrap(),
    leaseDuration: leaseDuration.unwrap(),
    // It must also be a segment of a Service's path.
    webhookToken: z
      .string()
      .regex(new RegExp(`^$|${WEBHOOK_TOKEN.source}`))
      .regex(/^([A-Za-z0-9]([A-Za-z0-9-]{0,251}[A-Za-z0-9])?)?$/),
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
  monitoring: z.strictObject({
    enabled: z.boolean(),
    runbookUrl: z
      .string()
      .regex(/^(https?:\/\/[^ #]+)?$/)
      .optional(),
  }),
});

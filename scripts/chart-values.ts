import { z } from 'zod';
import { settings } from '../src/api/schemas/maintenance-policy';

const duration = z.string().regex(/^ *([0-9]+(\.[0-9]+)? *([mM][sS]|[dhmsDHMS]) *)+$/);
const namespace = z.string().regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/);
const namespaces = z.array(namespace);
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
  policyDefaults: z.strictObject({
    ...settings.shape,
    maxUnavailable: z.union([z.int().min(1), z.string().regex(/^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$/)]),
    recoveryTimeout: duration,
    drain: z.strictObject({ ...settings.shape.drain.shape, timeout: duration, loadBalancerDelay: duration }),
  }),
  drainTaints: z.array(z.string().min(1)),
  retention: z.strictObject({ records: duration, previews: duration }),
  medik8s: z.strictObject({ leaseNamespace: namespace }),
  pools: z.strictObject({
    virtualMachines: z.strictObject({ enabled: z.boolean(), namespaces, agentNamespaces: namespaces }),
    bareMetal: z.strictObject({ enabled: z.boolean(), agentNamespaces: namespaces, providerImage: z.string() }),
  }),
  controller: z.strictObject({
    replicas: z.int().min(0),
    logLevel: z.enum(['debug', 'info', 'warn', 'error']),
    shutdownDelay: duration,
    leaseDuration: duration,
    webhookToken: z.string().regex(/^([A-Za-z0-9_-]{16,})?$/),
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

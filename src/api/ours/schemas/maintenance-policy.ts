import { z } from 'zod';
import * as common from './common';
import { type Definition, ourKind, rules } from './definition';

export const COUNT_OR_PERCENTAGE = /^ *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$/;
export const NOT_A_COUNT_OR_PERCENTAGE = 'must be a count of at least 1, or a percentage from 1% to 100%';

const drain = z.object({
  timeout: common.duration.describe("How long a drain may take; 0s is no limit. Unset, the NodePool's applies first."),
  onTimeout: z.enum(['Wait', 'Force']).describe('Keep waiting and alert, or move the VM anyway and record the loss.'),
  emptyDir: z.enum(['Delete', 'Block']).describe('Evict pods with emptyDir data, or wait for someone to remove them.'),
  unmanagedPods: z.enum(['Delete', 'Block']).describe('The same, for pods that nothing will recreate.'),
  loadBalancerDelay: common.duration.describe('The least time from leaving load balancers to moving the VM.'),
  awaitJobs: z
    .enum(['Marked', 'All', 'None'])
    .describe('Which pods finish before any is evicted: those marked as not to be disrupted, every Job, or none.'),
  surge: z
    .enum(['Never', 'WhenSafe'])
    .describe("WhenSafe starts the replacement of a Deployment's only replica before evicting that."),
  whenPodsDoNotFit: z
    .enum(['Evict', 'Wait', 'AddGuest'])
    .describe('For pods that no other guest has room for: evict them last, wait, or add a spare guest meanwhile.'),
});

const notice = z.object({
  lead: common.duration.describe("How long work is shown on the guest's Node before its drain may begin."),
  maxPostpone: common.duration.describe('For how long, in all, the tenant may put that work off.'),
});

/** Every field, as it stands once the defaults are filled in. */
export const settings = z.object({
  protection: z
    .enum(['Enabled', 'Observe', 'Disabled'])
    .describe(
      'Enabled holds each VM until its guest is drained. Observe holds nothing, and records each VM that goes down. ' +
        'Disabled does neither. Explicit requests drain in every case.',
    ),
  maxUnavailable: z.union([z.int(), z.string()]).meta({
    description:
      "How many of the tenant's nodes may be out at once: a count, or a percentage rounded down to at least 1.",
    'x-kubernetes-int-or-string': true,
    maxLength: 8,
    ...rules([
      `type(self) == int ? self >= 1 : self.matches('${COUNT_OR_PERCENTAGE.source}')`,
      `maxUnavailable ${NOT_A_COUNT_OR_PERCENTAGE}`,
    ]),
  }),
  liveMigration: z
    .enum(['Auto', 'Safe', 'Unsafe'])
    .describe("Whether a VM's address survives migration. Auto trusts only OVN-Kubernetes on both clusters."),
  drainBeforeMigration: z
    .enum(['ForMaintenance', 'Always', 'OnlyIfUnsafe'])
    .describe('Which safe migrations are drained first: those for host drains and requests, all, or none.'),
  whenCannotMigrate: z.enum(['Restart', 'Wait']).describe('What Auto does with a VM that cannot migrate safely.'),
  migrationAttempts: z.int().min(1).max(10).describe('How often a migration is tried before it counts as impossible.'),
  recoveryTimeout: common.duration.describe('How long displaced workloads are awaited, and a guest before it is late.'),
  notice,
  drain,
});

export const spec = settings
  .extend({
    notice: notice.partial().describe('What say the tenant has.'),
    drain: drain.partial().describe('How guests are drained.'),
  })
  .partial()
  .describe("Fields left out take the chart's defaults.");

export const status = z
  .object({
    observedGeneration: common.observedGeneration,
    conditions: common.conditions.describe(
      "Protected: whether this tenant's VMs are held. Reachable: whether its API server answered the last probe.",
    ),
  })
  .partial()
  .describe('Whether the policy is in force.');

export const definition: Definition = {
  resource: ourKind('MaintenancePolicy', 'maintenancepolicies'),
  scope: 'Namespaced',
  shortName: 'mpol',
  description: "How one tenant's guests are maintained. It has the namespace and name of the HostedCluster.",
  spec,
  status,
  columns: [
    { name: 'Protected', jsonPath: '.status.conditions[?(@.type=="Protected")].status' },
    { name: 'Reachable', jsonPath: '.status.conditions[?(@.type=="Reachable")].status' },
    { name: 'Status', jsonPath: '.status.conditions[?(@.type=="Protected")].message' },
  ],
};

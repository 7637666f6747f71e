import { z } from 'zod';
import { CHECK_RESULTS, CHECKS, MEMBER_STAGES, POOL_BLOCKER_REASONS, POOL_PHASES, PROVIDERS } from '../pool-reasons';
import * as common from './common';
import { type Definition, immutable, ourKind, rules } from './definition';
import { remedy, serverChoice, stall } from './node-pool-report';

const DNS_LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const DNS_NAME = '[a-z0-9]([-a-z0-9.]*[a-z0-9])?';

const matching = (maxLength: number, pattern: string, message: string): z.ZodString =>
  z
    .string()
    .max(maxLength)
    .meta(rules([`self.matches('^${pattern}$')`, message]));

const namespaceName = matching(63, DNS_LABEL, "must be a namespace's name: lower-case letters, digits and dashes");
const objectName = matching(253, DNS_NAME, "must be an object's name: lower-case letters, digits, dashes and dots");
const size = matching(16, '[0-9]{1,7}([.][0-9]+)?[MGT]i?', 'must be a size with a unit, such as 16Gi or 16G');
const labels = z.record(z.string(), z.string().max(63)).meta({ maxProperties: 64 });

export const kubeVirt = z.object({
  namespace: namespaceName.describe('Where the VMs run. Whoever can read VMs there can pose as one.'),
  cores: z.int().min(1).max(512).default(4).describe('Cores for each new VM; at least 2.'),
  memory: size.default('16Gi').describe('Memory for each new VM; at least 8Gi.'),
  rootVolume: z
    .object({
      size: size.default('120Gi').describe('At least 100G.'),
      storageClass: objectName.optional().describe("Unset, the cluster's default for VMs."),
    })
    .default({ size: '120Gi' })
    .describe("Each new VM's disk."),
  network: matching(317, `(${DNS_LABEL}/)?${DNS_NAME}`, 'network must be a name, or namespace/name').describe(
    "A NetworkAttachmentDefinition that reaches the tenant's servers without NAT, as name or namespace/name.",
  ),
  nodeSelector: labels.optional().describe('The hosts that new VMs may run on.'),
  pullSecretName: objectName
    .optional()
    .describe("A Secret in the tenant's Agent namespace. Unset, the one that an InfraEnv there already uses."),
});

export const bareMetal = z.object({
  agentNamespace: namespaceName.describe("Where the servers' Agents are. All of a tenant's pools use the same one."),
  agentSelector: z
    .object({
      matchLabels: labels.optional().describe('Labels that an Agent must have.'),
      matchExpressions: z
        .array(common.labelRequirement(64))
        .max(16)
        .optional()
        .describe('Rules that its labels must meet.'),
    })
    .optional()
    .describe("Which Agents the pool may take. Unset, any free one that is not another pool's VM."),
});

const taint = z.object({
  key: z.string().min(1).max(253).describe("The taint's key."),
  value: z.string().max(253).optional().describe("The taint's value."),
  effect: z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']).describe('What it does to other pods.'),
});

export const spec = z
  .object({
    clusterName: common.targetName('clusterName').describe('The HostedCluster, in this namespace.'),
    provider: z.enum(PROVIDERS).meta({
      description: 'KubeVirt adds VMs to an Agent tenant. BareMetal (experimental) adds servers to a KubeVirt tenant.',
      ...rules(immutable('provider')),
    }),
    dryRun: common.dryRun,
    initialReplicas: z.int().min(0).max(200).default(1).describe('Used once, to create the NodePool. Then scale that.'),
    releaseImage: matching(512, '[^ ]+', 'releaseImage must be a pull spec with no spaces')
      .optional()
      .describe("Used once, to create the NodePool. Unset, the tenant's."),
    nodeLabels: labels.optional().describe('Used once, to create the NodePool.'),
    taints: z
      .array(taint)
      .max(50)
      .optional()
      .describe('Used once, to create the NodePool. Unset, servers get guestdrain.io/bare-metal=true:NoSchedule.'),
    kubeVirt: kubeVirt.optional().describe('For provider KubeVirt. A change applies only to VMs created after it.'),
    bareMetal: bareMetal.optional().describe('For provider BareMetal.'),
  })
  .meta({
    description: 'What backs the NodePool.',
    ...rules(
      ["has(self.kubeVirt) == (self.provider == 'KubeVirt')", 'set kubeVirt if, and only if, provider is KubeVirt'],
      ["has(self.bareMetal) == (self.provider == 'BareMetal')", 'set bareMetal if, and only if, provider is BareMetal'],
      [
        'oldSelf.dryRun || !has(self.kubeVirt) || !has(oldSelf.kubeVirt) || self.kubeVirt.__namespace__ == oldSelf.kubeVirt.__namespace__',
        'kubeVirt.namespace can be changed only during a dry run',
      ],
      [
        'oldSelf.dryRun || !has(self.bareMetal) || !has(oldSelf.bareMetal) || self.bareMetal == oldSelf.bareMetal',
        "bareMetal can be changed only during a dry run; afterwards, edit the NodePool's selector",
      ],
    ),
  });

const check = z.object({
  id: z.enum(CHECKS).describe('What was checked.'),
  result: z.enum(CHECK_RESULTS).describe('Only Block stops the pool. Unknown means that no API object can tell.'),
  message: common.message,
  detail: common.detail,
  remedy: remedy.optional(),
});

const member = z.object({
  vm: common.reference
    .extend({ uid: z.string().optional().describe('Its UID, once it has been created.') })
    .optional()
    .describe('The VirtualMachine. This entry, not a label, makes a VM ours.'),
  agent: z.string().optional().describe("The Agent's name. For a VM it is the firmware UUID, known from the start."),
  machine: z.string().optional().describe('The Machine, once one has claimed the Agent or waits for a server.'),
  node: z.string().optional().describe("The Node, in the tenant's cluster."),
  stage: z.enum(MEMBER_STAGES).describe('How far it has come.'),
  since: common.time.describe('When it reached that stage.'),
  verifiedAt: z
    .string()
    .optional()
    .describe("For a server: its Node's last change of health that the controller has acted on."),
  stall,
});

export const status = z
  .object({
    observedGeneration: common.observedGeneration,
    phase: z.enum(POOL_PHASES).describe('Planned is a dry run. Blocked has created nothing. Degraded needs a person.'),
    message: common.summary,
    conditions: common.conditions.describe('PreflightPassed, ProviderReady, Ready and Blocked.'),
    requester: common.requester,
    blockers: z
      .array(common.blockers.element.extend({ reason: z.enum(POOL_BLOCKER_REASONS).describe('What is in the way.') }))
      .describe('The checks, stalls and failures that hold the pool up. Those that need a person come first.'),
    checks: z.array(check).describe('The preflight, worst first. Once the pool has started, a Block only informs.'),
    servers: serverChoice,
    members: z.array(member).describe('Each VM or server.'),
    readyMembers: z.int().describe('How many members are Ready.'),
    agentNamespace: z.string().describe('Where its Agents are. Set when the pool starts, before anything is created.'),
    nodePoolUID: z.string().describe('The NodePool that was created. If someone deletes it, it is not made again.'),
    expiresAt: common.expiresAt,
  })
  .partial()
  .describe('The preflight and the members.');

export const definition: Definition = {
  resource: ourKind('HybridNodePool'),
  scope: 'Namespaced',
  shortName: 'hnp',
  description:
    'Creates and backs the Agent NodePool of the same name, with machines of the kind that the tenant lacks. ' +
    'Deleting it drains and removes them.',
  spec,
  status,
  selectableFields: ['.spec.clusterName'],
  columns: [
    { name: 'Tenant', jsonPath: '.spec.clusterName' },
    { name: 'Provider', jsonPath: '.spec.provider' },
    { name: 'Phase', jsonPath: '.status.phase' },
    { name: 'Ready', jsonPath: '.status.readyMembers', type: 'integer' },
    { name: 'Status', jsonPath: '.status.message' },
    { name: 'Requester', jsonPath: '.status.requester', priority: 1 },
  ],
};

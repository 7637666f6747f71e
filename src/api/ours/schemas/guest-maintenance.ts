import { z } from 'zod';
import {
  ACTIONS,
  GUEST_PHASES,
  type GuestPhase,
  OBSERVED_EVENTS,
  type Outcome,
  OUTCOMES,
  POD_WAITS,
  TRIGGERS,
} from '../reasons';
import * as common from './common';
import { type Definition, immutable, ourKind, rules } from './definition';

export const spec = z
  .object({
    virtualMachineName: common.targetName('virtualMachineName').describe('The worker VM, in this namespace.'),
    action: z
      .enum(ACTIONS)
      .default('Auto')
      .describe(
        'What follows the drain. Auto migrates when that is possible and safe, and otherwise follows policy. ' +
          'Stop and DrainOnly stay Held until the request is ended.',
      ),
    reason: common.reason.optional().describe("Why. The tenant's administrator sees it on the guest Node."),
    dryRun: common.dryRun,
    notBefore: common.notBefore,
    ended: common.ended,
    extendBy: common.duration.optional().describe("Added to the drain's deadline. A later value replaces it."),
    targetHost: common.objectName('targetHost').optional().describe('The host to migrate to. Needs KubeVirt 1.6.'),
    force: z
      .object({
        reason: common.reason
          .meta(rules(["self.trim() != ''", 'force needs a reason']))
          .describe('Why the workloads may be cut short.'),
      })
      .optional()
      .meta({
        description: "Stop waiting for the guest and for the tenant's budget. Needs the verb force on this resource.",
        ...rules(immutable('force')),
      }),
  })
  .meta({
    description: 'What is asked for.',
    ...rules(
      ['oldSelf.dryRun || self.action == oldSelf.action', 'action can be changed only during a dry run'],
      ['!has(oldSelf.force) || has(self.force)', 'force cannot be taken back'],
      [
        "!has(self.targetHost) || self.action in ['Auto', 'LiveMigrate']",
        'targetHost is for a migration, so action must be Auto or LiveMigrate',
      ],
      ...common.ENDING_RULES,
    ),
  });

const phaseTimes = Object.fromEntries(
  GUEST_PHASES.map((phase) => [phase, common.time.optional().describe(`When it first became ${phase}.`)]),
) as Record<GuestPhase, z.ZodOptional<z.ZodString>>;

const remainingPod = common.reference.extend({ waitingFor: z.enum(POD_WAITS).describe('What it waits for.') });

const migration = z.object({
  name: z.string().describe('The VirtualMachineInstanceMigration.'),
  adopted: z.boolean().optional().describe('True if someone else created it.'),
  phase: z.string().optional().describe('Its last known phase.'),
  message: z.string().optional().describe('Why it failed.'),
});

const forced = common.forced.extend({
  pods: z.array(z.string()).describe('The first 50 of them, as namespace/name.'),
  volumes: z.array(z.string()).describe('The first 50 volumes that were still attached.'),
});

const observed = z.object({
  event: z.enum(OBSERVED_EVENTS).describe('What happened to the VM.'),
  time: common.time.describe('When the controller saw that.'),
  podCount: z.int().optional().describe('How many pods were on its guest. Absent if the tenant could not be asked.'),
  pods: z.array(z.string()).describe('The first 50 of them, as namespace/name.'),
});

const prior = z.object({
  vmiUID: z.string().describe('The instance that this operation moves, and no other.'),
  providerID: z.string().describe("The guest's provider ID, which outlives its Node object."),
  nodeUID: z.string().optional().describe("The guest Node's UID."),
  bootID: z.string().optional().describe("The guest's boot ID; a restart counts once this has changed."),
  cordoned: z.boolean().optional().describe('True if someone else had cordoned the guest.'),
  runStrategy: z.string().optional().describe('The run strategy to put back, while the controller has replaced it.'),
  usesRunning: z.boolean().optional().describe('True if the VM spelled it as spec.running.'),
  emptyAt: common.time.optional().describe('When the last pod left, and the wait for volumes began.'),
  backAt: common.time.optional().describe('When the guest was reopened, and the wait for its workloads began.'),
  workloads: z
    .array(z.string())
    .optional()
    .describe("UID prefixes of the displaced pods' controllers. Set once evictions begin."),
  stranded: z.array(z.string()).optional().describe('UID prefixes of the pods that fit nowhere else, and so go last.'),
  keepingSince: common.time.optional().describe("When the wait began for which a workload's last Ready pod stays."),
  headcounts: common.headcounts.optional(),
});

export const status = z
  .object({
    observedGeneration: common.observedGeneration,
    phase: z.enum(GUEST_PHASES).describe('How far the operation has come.'),
    message: common.summary,
    conditions: common.conditions.describe('Drained, Completed and Blocked.'),
    trigger: z.enum(TRIGGERS).describe('What started it.'),
    requester: common.requester,
    endedBy: common.endedBy,
    endedAt: common.endedAt,
    tenant: common.reference.describe('The HostedCluster.'),
    nodePool: z.string().describe("The guest's NodePool."),
    machine: common.reference.describe("The guest's Machine."),
    guestNode: z.string().describe("The guest's Node, in the tenant's cluster."),
    treatment: common.treatment,
    fromHost: z.string().describe('Where the VM ran.'),
    toHost: z.string().describe('Where the VM ran afterwards.'),
    progress: common.percent.describe('From 0 to 100, through to recovery.'),
    pods: common.podCounts,
    remainingPods: z.array(remainingPod).describe('The first 50 pods that have not left yet.'),
    blockers: common.blockers,
    warnings: common.warnings,
    phaseTimes: z.object(phaseTimes).describe('When each phase began.'),
    deadline: common.time.describe("When the drain's time is up. Queueing does not count."),
    migrations: z.array(migration).describe('Each migration attempt.'),
    forced: forced.describe('Present if the VM went down or moved before its guest was drained.'),
    observed: observed.describe(
      'Present if the policy says Observe, and nothing was held or drained. Then treatment is what guest-drain would ' +
        'have done, and is absent if no protection could have held the VM.',
    ),
    outcome: z
      .object({
        reason: z.enum(Object.keys(OUTCOMES) as Outcome[]).describe('Why it ended.'),
        detail: common.detail,
      })
      .describe('Set once the end is decided; the phase follows when every cordon and label has been undone.'),
    prior: prior.describe("The controller's notes on how things were. Not for other programs."),
    observedAt: common.observedAt,
    expiresAt: common.expiresAt,
  })
  .partial()
  .describe('Progress, and afterwards the record.');

export const definition: Definition = {
  resource: ourKind('GuestMaintenance'),
  scope: 'Namespaced',
  shortName: 'gm',
  description:
    "Drains a worker VM's guest, moves the VM and brings the guest back. Set spec.ended to cancel it or end a hold.",
  spec,
  status,
  selectableFields: ['.spec.virtualMachineName'],
  columns: [
    { name: 'VM', jsonPath: '.spec.virtualMachineName' },
    { name: 'Trigger', jsonPath: '.status.trigger' },
    { name: 'Treatment', jsonPath: '.status.treatment.action' },
    { name: 'Phase', jsonPath: '.status.phase' },
    { name: 'Status', jsonPath: '.status.message' },
    { name: 'Tenant', jsonPath: '.status.tenant.name', priority: 1 },
    { name: 'From', jsonPath: '.status.fromHost', priority: 1 },
    { name: 'To', jsonPath: '.status.toHost', priority: 1 },
    { name: 'Requester', jsonPath: '.status.requester', priority: 1 },
  ],
};

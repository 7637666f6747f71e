import { z } from 'zod';
import { END_WHEN, type Outcome, OUTCOMES, TREATMENTS } from '../reasons';
import {
  ESTIMATED_TASKS,
  RETRY_REASONS,
  ROLLOUT_BLOCKER_REASONS,
  ROLLOUT_HOST_PHASES,
  ROLLOUT_PHASES,
  ROLLOUT_WARNING_REASONS,
  SKIP_REASONS,
  TENANT_VERDICTS,
  WEEKDAYS,
} from '../rollout-reasons';
import * as common from './common';
import { type Definition, ourKind, rules } from './definition';
import { COUNT_OR_PERCENTAGE, NOT_A_COUNT_OR_PERCENTAGE } from './maintenance-policy';

const hostSelector = z.object({
  matchLabels: z
    .record(z.string(), z.string().max(63))
    .meta({ maxProperties: 64 })
    .optional()
    .describe('Labels that a host must have.'),
  matchExpressions: z
    .array(common.labelRequirement(500))
    .max(16)
    .optional()
    .describe('Rules that its labels must meet.'),
});

const window = z.object({
  days: z.array(z.enum(WEEKDAYS)).min(1).max(7).optional().describe('The days on which it opens. Unset, every day.'),
  start: z
    .string()
    .max(16)
    .meta({
      description: 'The time of day at which it opens.',
      ...rules([
        "self.matches('^([01]?[0-9]|2[0-3]):[0-5][0-9]$')",
        'start must be a time of day from "00:00" to "23:59", such as "08:00"',
      ]),
    }),
  duration: common.duration.describe('For how long it stays open, up to 7d. It may run past midnight.'),
  timeZone: z.string().max(64).default('UTC').describe('The IANA zone of days and start, such as Europe/Berlin.'),
});

export const spec = z
  .object({
    reason: common.reason.optional().describe("Why. Tenants' administrators see it on their guest Nodes."),
    hostSelector: hostSelector.meta({
      description: 'The hosts; {} is every host. Resolved once, when the rollout is made real.',
      // Admission refuses unknown fields. Dropped instead, {rack: r1} would become {}.
      'x-kubernetes-preserve-unknown-fields': true,
    }),
    maxConcurrent: z
      .union([z.int(), z.string()])
      .default(1)
      .meta({
        description:
          'How many hosts may be out at once: a count, or a percentage of the selected hosts, rounded down to at ' +
          'least 1. Any host of the cluster that is down, or closed for another reason, counts.',
        'x-kubernetes-int-or-string': true,
        maxLength: 8,
        ...rules([
          `type(self) == int ? self >= 1 : self.matches('${COUNT_OR_PERCENTAGE.source}')`,
          `maxConcurrent ${NOT_A_COUNT_OR_PERCENTAGE}`,
        ]),
      }),
    notBefore: common.time.optional().describe('No host is started before this time.'),
    windows: z.array(window).max(21).optional().describe('When a host may be started. Unset, at any time.'),
    endWhen: z.enum(END_WHEN).default('Manual').describe("Passed on to each host's HostMaintenance when it starts."),
    skipBlockedAfter: common.duration
      .optional()
      .describe('A host that has been blocked for this long is given back, and tried once more after the others.'),
    skipHosts: z.array(z.string().max(253)).max(500).optional().meta({
      description: 'Hosts to leave out. One that is being emptied is given back; one that is handed over is not.',
      'x-kubernetes-list-type': 'set',
    }),
    paused: z.boolean().default(false).describe('Start no more hosts. Those that are under way finish.'),
    dryRun: common.dryRun,
    ended: common.ended,
  })
  .meta({
    description: 'What is asked for.',
    ...rules(
      ['oldSelf.dryRun || self.hostSelector == oldSelf.hostSelector', 'hostSelector can be changed only in a dry run'],
      ...common.ENDING_RULES,
    ),
  });

const ofHost = z.string().optional().describe('The host that it holds up or arises on.');

const blockers = z.array(
  common.blockers.element.extend({
    reason: z.enum(ROLLOUT_BLOCKER_REASONS).describe('What is in the way.'),
    host: ofHost,
  }),
);

const warnings = z.array(
  common.warnings.element.extend({
    reason: z.enum(ROLLOUT_WARNING_REASONS).describe('What to be aware of.'),
    tenant: common.reference.optional().describe('The HostedCluster that it concerns.'),
    host: ofHost,
  }),
);

const host = z.object({
  name: z.string().describe('The Node.'),
  phase: z.enum(ROLLOUT_HOST_PHASES).describe('HandedOver is safe to power off. Done and Skipped are final.'),
  maintenance: z.string().optional().describe('Its HostMaintenance, from the time that it starts.'),
  maintenanceUID: z.string().optional().describe('The UID of that HostMaintenance, once it has been seen.'),
  startedAt: common.time.optional().describe('When its HostMaintenance was asked for.'),
  safeAt: common.time.optional().describe('When it was handed over.'),
  endedAt: common.time.optional().describe('When its HostMaintenance was ended.'),
  finishedAt: common.time.optional().describe('When it became Done or Skipped.'),
  skipped: z.enum(SKIP_REASONS).optional().describe('Why it is, or is about to be, Skipped.'),
  retry: z.enum(RETRY_REASONS).optional().describe('Why the rollout is giving it back, to start it again later.'),
  wasBlocked: z.boolean().optional().describe('True once skipBlockedAfter has put it last.'),
  unsteered: z.boolean().optional().describe("True while it waits without the taint, to keep a tenant's VMs apart."),
  priorLimits: z.array(z.string()).optional().describe("The controller's note of what kept VMs off it beforehand."),
  vms: z.int().optional().describe('How many VMs run on it now.'),
  vmsAtEnd: z.int().optional().describe('How many are expected on it when the rollout has finished.'),
  moves: z.int().optional().describe('How many VMs are expected to leave it, counting those that arrive first.'),
  fits: z.boolean().optional().describe('Whether the hosts that are open at its turn can hold those VMs.'),
  checkedAt: common.time.optional().describe('For a dry run: when its findings were last checked.'),
  blockers: blockers.optional().describe('For a dry run: what would hold it up, as far as there is room to list.'),
  warnings: warnings.optional().describe('For a dry run: its losses and risks, as far as there is room to list.'),
  unlisted: z.int().optional().describe('How many more findings a dry run of its own HostMaintenance would show.'),
});

const tenant = common.reference.extend({
  verdict: z.enum(TENANT_VERDICTS).describe('Unknown while it cannot be reached, or has not been looked at.'),
  migrations: z.int().describe('How many live migrations its VMs would make.'),
  restarts: z.int().describe('How many restarts, counting VMs that stay stopped while their host is out.'),
  hosts: z.int().describe('On how many hosts its VMs run now.'),
  hostsAtEnd: z.int().describe('On how many they are expected at the end.'),
});

const estimate = z.object({
  seconds: z.int().describe('How long the hosts that are left take, without the waits for a window.'),
  finishAt: common.time.optional().describe('When the last would be back, with those waits. Absent while paused.'),
  message: z.string().describe('The estimate and all that it assumes, in English.'),
  assumptions: z
    .array(
      z.object({
        task: z.enum(ESTIMATED_TASKS).describe("A guest's drain, move and recovery, or a host's time handed over."),
        seconds: z.int().describe('How long it is taken to last.'),
        records: z.int().describe('How many past records that is the median of. With none it is a guess.'),
      }),
    )
    .describe('The times that it is made of. It also assumes that nothing blocks.'),
});

const move = z.object({
  vm: z.string().describe('The VirtualMachine.'),
  action: z.enum(TREATMENTS).describe('What happened to it.'),
  from: z.string().describe('The host that it left.'),
  to: z.string().optional().describe('The host that it ran on afterwards.'),
  startedAt: common.time.describe("When its guest's drain began."),
  seconds: z.int().optional().describe('From then until the guest had recovered. Absent until it has.'),
  outcome: z
    .enum(Object.keys(OUTCOMES) as Outcome[])
    .optional()
    .describe('How it ended, unless that was GuestRecovered.'),
  forced: common.forced.optional().describe('Present if the VM went before its guest was drained.'),
});

const receipt = z.object({
  tenant: common.reference.describe('The HostedCluster.'),
  moves: z.array(move).describe('In the order in which they began.'),
  incomplete: z.boolean().optional().describe('True if some moves were left out, to keep this object small.'),
});

export const status = z
  .object({
    observedGeneration: common.observedGeneration,
    phase: z
      .enum(ROLLOUT_PHASES)
      .describe('Planned is a dry run. Pending has started no host yet. Succeeded and Ended are final.'),
    message: common.summary,
    conditions: common.conditions.describe(
      'Completed, Blocked, and HandedOver: True while a host is handed over, and once the rollout is over.',
    ),
    requester: common.requester,
    progress: common.percent.describe('The share of the hosts that are Done or Skipped.'),
    hosts: z.array(host).describe('The selected hosts, in order.'),
    tenants: z.array(tenant).describe('For a dry run: what it would mean for each tenant with a VM on those hosts.'),
    moves: z.int().describe('How many VM moves are expected from here on.'),
    estimate: estimate.describe('How long the rest would take.'),
    nextStartAt: common.time.describe('While notBefore or the windows allow no start: when they next do.'),
    blockers: blockers.describe("What the rollout waits for, and its hosts' blockers. Those for a person come first."),
    warnings: warnings.describe('Costs and risks that do not stop the rollout.'),
    receipts: z.array(receipt).describe("What has happened to each tenant's VMs. It outlives their own records."),
    startedAt: common.time.describe('When the first host was started.'),
    endedBy: common.endedBy,
    endedAt: common.endedAt,
    finishedAt: common.time.describe('When it became Succeeded or Ended.'),
    observedAt: common.observedAt,
    expiresAt: common.expiresAt,
  })
  .partial()
  .describe('The plan, its progress, and afterwards the record.');

export const definition: Definition = {
  resource: ourKind('HostRollout'),
  scope: 'Cluster',
  shortName: 'hro',
  description:
    'Takes hosts through maintenance in turn, in the fewest VM moves, with a HostMaintenance for each. ' +
    "End a host's maintenance when the work on it is done. Set spec.ended here to cancel the rest.",
  spec,
  status,
  columns: [
    { name: 'Phase', jsonPath: '.status.phase' },
    { name: 'Progress', jsonPath: '.status.progress', type: 'integer' },
    { name: 'Status', jsonPath: '.status.message' },
    { name: 'Reason', jsonPath: '.spec.reason', priority: 1 },
    { name: 'Requester', jsonPath: '.status.requester', priority: 1 },
  ],
};

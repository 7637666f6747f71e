import { z } from 'zod';
import {
  DEPARTURE_STAGES,
  MOVE_BLOCKER_REASONS,
  MOVE_OUTCOMES,
  MOVE_PHASES,
  MOVE_WARNING_REASONS,
  type MoveOutcome,
  OBSTACLES,
  RELEASES,
} from '../pool-reasons';
import * as common from './common';
import { type Definition, ourKind, rules } from './definition';
import { capacity, serverChoice } from './node-pool-report';

const fixedOnceStarted = (field: string): [string, string] => [
  `oldSelf.dryRun || (has(self.${field}) ? has(oldSelf.${field}) && self.${field} == oldSelf.${field} : !has(oldSelf.${field}))`,
  `${field} can be changed only during a dry run`,
];

export const spec = z
  .object({
    from: common.targetName('from').describe('The NodePool that shrinks, in this namespace.'),
    to: common.targetName('to').describe('The NodePool that grows. It belongs to the same tenant.'),
    nodes: z.int().min(1).max(100).describe('How many nodes leave the source.'),
    sourceNodes: z.array(z.string().max(253)).max(100).optional().meta({
      description: 'Nodes that must be among them. The rest are chosen: broken nodes first, then the easiest to empty.',
      'x-kubernetes-list-type': 'set',
    }),
    addNodes: z.int().min(0).max(100).optional().describe('How many nodes the target gains. Unset, as many as leave.'),
    targetTimeout: common.duration
      .default('1h')
      .describe('How long the target may take to be Ready before the move fails, not counting pauses; 0s is no limit.'),
    release: z
      .enum(RELEASES)
      .default('Immediately')
      .describe(
        'When drained nodes are removed. With Manual they stay, cordoned, until this is set to Immediately, ' +
          'which removes them, or the move is ended, which uncordons them.',
      ),
    allowStrandedPods: z.boolean().default(false).describe('Go ahead even if some pods could run nowhere afterwards.'),
    paused: z
      .boolean()
      .default(false)
      .describe('Start nothing new. A node that Cluster API is already draining still leaves.'),
    dryRun: common.dryRun,
    ended: common.ended,
  })
  .meta({
    description: 'What is asked for.',
    ...rules(
      ['self.from != self.to', 'from and to must be different NodePools'],
      ['!has(self.sourceNodes) || size(self.sourceNodes) <= self.nodes', 'sourceNodes names more nodes than leave'],
      ...['nodes', 'addNodes', 'sourceNodes'].map(fixedOnceStarted),
      ...common.ENDING_RULES,
    ),
  });

const departure = z.object({
  machine: z.string().describe("The Machine, in the tenant's control-plane namespace."),
  node: z.string().optional().describe("Its Node, in the tenant's cluster."),
  stage: z
    .enum(DEPARTURE_STAGES)
    .describe(
      'Evicting, Settling and Drained keep the node, for a manual release. Draining removes it. ' +
        'In Settling and Recovering its workloads are starting elsewhere.',
    ),
  since: common.time.optional().describe('When it reached that stage.'),
  pods: z.int().optional().describe('How many pods have yet to leave it.'),
  workloads: z.array(z.string()).optional().describe("The controller's note of whose pods were displaced."),
  headcounts: common.headcounts.optional(),
});

const heldBackPod = common.reference.extend({
  obstacle: z.enum(OBSTACLES).describe('What keeps it off the target.'),
  message: common.message,
  detail: common.detail,
  stranded: z.boolean().describe('True if no node that stays can take it either.'),
});

export const status = z
  .object({
    observedGeneration: common.observedGeneration,
    phase: z
      .enum(MOVE_PHASES)
      .describe('Planned is a dry run. Pending has changed nothing yet. Held awaits a manual release.'),
    message: common.summary,
    conditions: common.conditions.describe('Completed and Blocked.'),
    requester: common.requester,
    tenant: z.string().describe('The HostedCluster, in this namespace.'),
    progress: common.percent.describe('From 0 to 100.'),
    capacity: z
      .object({
        removed: capacity.describe('What the departing nodes offer to pods.'),
        requested: capacity.describe('What the pods on them request.'),
        added: capacity.optional().describe('What the new nodes will offer, if their size is known.'),
        matchingAddNodes: z.int().optional().describe('The addNodes that would make up for the CPU and memory.'),
      })
      .describe('The comparison, as it stood when the move started.'),
    cannotFollow: z
      .array(heldBackPod)
      .describe('The first 50 pods that cannot run on the target, stranded ones first.'),
    cannotFollowCount: z.int().describe('How many there are in all.'),
    target: z
      .object({
        wanted: z.int().describe('How many Ready nodes it needs before the source is touched.'),
        ready: z.int().describe('How many it has.'),
      })
      .describe("The target's growth."),
    targetClock: z
      .object({
        stoppedAt: common.time.optional().describe('Since when it has stood still, if it does now.'),
        stoppedSeconds: z.int().describe('For how long it stood still before that.'),
      })
      .describe('The time that does not count towards targetTimeout, such as a pause.'),
    servers: serverChoice,
    departures: z.array(departure).describe('The source nodes that leave, in order.'),
    blockers: z
      .array(common.blockers.element.extend({ reason: z.enum(MOVE_BLOCKER_REASONS).describe('What is in the way.') }))
      .describe('What the move is waiting for.'),
    warnings: z
      .array(common.warnings.element.extend({ reason: z.enum(MOVE_WARNING_REASONS).describe('What to be aware of.') }))
      .describe('Costs and risks that do not stop the move.'),
    outcome: z
      .enum(Object.keys(MOVE_OUTCOMES) as MoveOutcome[])
      .describe('Set once the end is decided; the phase follows when everything has been given back.'),
    startedAt: common.time.describe('When the checks passed and the target began to grow.'),
    endedBy: common.endedBy,
    endedAt: common.endedAt,
    finishedAt: common.time.describe('When it ended. The record stays until someone deletes it.'),
    expiresAt: common.expiresAt,
  })
  .partial()
  .describe('The plan, its progress, and afterwards the record.');

export const definition: Definition = {
  resource: ourKind('NodePoolMove'),
  scope: 'Namespaced',
  shortName: 'npmove',
  description: "Grows one NodePool, then drains and removes another's nodes one at a time. Set spec.ended to cancel.",
  spec,
  status,
  columns: [
    { name: 'From', jsonPath: '.spec.from' },
    { name: 'To', jsonPath: '.spec.to' },
    { name: 'Nodes', jsonPath: '.spec.nodes', type: 'integer' },
    { name: 'Phase', jsonPath: '.status.phase' },
    { name: 'Progress', jsonPath: '.status.progress', type: 'integer' },
    { name: 'Status', jsonPath: '.status.message' },
    { name: 'Requester', jsonPath: '.status.requester', priority: 1 },
  ],
};

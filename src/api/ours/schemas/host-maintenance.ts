import { z } from 'zod';
import { END_WHEN, GUEST_PHASES, HOST_PHASES } from '../reasons';
import * as common from './common';
import { type Definition, ourKind, rules } from './definition';

export const spec = z
  .object({
    nodeName: common.targetName('nodeName').describe('The host: a Node of the management cluster.'),
    reason: common.reason.optional().describe("Why. Tenants' administrators see it on their guest Nodes."),
    dryRun: common.dryRun,
    notBefore: common.notBefore,
    ended: common.ended,
    endWhen: z
      .enum(END_WHEN)
      .optional()
      .describe(
        'Manual, the default, waits for spec.ended. Rebooted also ends the maintenance when the host is Ready ' +
          'under a new boot ID, after it was safe to power off.',
      ),
  })
  .meta({ description: 'What is asked for.', ...rules(...common.ENDING_RULES) });

const guest = z.object({
  namespace: z.string().describe("The VM's namespace."),
  virtualMachine: z.string().describe("The VM's name."),
  tenant: common.reference.optional().describe('The HostedCluster.'),
  treatment: common.treatment.optional(),
  phase: z.enum(GUEST_PHASES).describe('How far this VM has come.'),
  maintenance: z.string().optional().describe("Its GuestMaintenance, in the VM's namespace. A dry run has none."),
  pods: common.podCounts.optional(),
  forced: common.forced.optional().describe('Present if the VM went before its guest was drained.'),
  blockers: common.blockers.optional(),
  warnings: common.warnings.optional(),
});

export const status = z
  .object({
    observedGeneration: common.observedGeneration,
    phase: z
      .enum(HOST_PHASES)
      .describe('Succeeded: the host is empty and cordoned, and every guest is back or held. Ended is final.'),
    message: common.summary,
    conditions: common.conditions.describe('SafeToPowerOff, GuestsRecovered and Blocked.'),
    requester: common.requester,
    drainProgress: common.percent.describe('From 0 to 100; 100 means that the host is empty.'),
    guests: z.array(guest).describe('The worker VMs on the host. Only a dry run lists findings for each.'),
    pods: common.podCounts.describe("The host's other pods and VMs."),
    blockers: common.blockers.describe("What the host waits for, and its guests' blockers, each with its tenant."),
    warnings: common.warnings,
    startedAt: common.time.describe('When the checks passed and the host was cordoned.'),
    safeAt: common.time.describe('When the host first became safe to power off.'),
    bootID: z.string().describe("The host's boot ID at that time."),
    endedBy: common.endedBy.describe('Who set spec.ended, or "guest-drain" if endWhen ended the maintenance.'),
    endedAt: common.endedAt,
    finishedAt: common.time.describe('When the host and its guests were back in service.'),
    observedAt: common.observedAt,
    expiresAt: common.expiresAt,
  })
  .partial()
  .describe('Progress, or the plan of a dry run.');

export const definition: Definition = {
  resource: ourKind('HostMaintenance'),
  scope: 'Cluster',
  shortName: 'hm',
  description: 'Empties a host, draining each guest before its VM moves. Set spec.ended to end the maintenance.',
  spec,
  status,
  selectableFields: ['.spec.nodeName'],
  columns: [
    { name: 'Host', jsonPath: '.spec.nodeName' },
    { name: 'Phase', jsonPath: '.status.phase' },
    { name: 'Progress', jsonPath: '.status.drainProgress', type: 'integer' },
    { name: 'Safe-to-power-off', jsonPath: '.status.conditions[?(@.type=="SafeToPowerOff")].status' },
    { name: 'Status', jsonPath: '.status.message' },
    { name: 'Reason', jsonPath: '.spec.reason', priority: 1 },
    { name: 'Requester', jsonPath: '.status.requester', priority: 1 },
  ],
};

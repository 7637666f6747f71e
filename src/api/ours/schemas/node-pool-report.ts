import { z } from 'zod';
import { NODE_STATES, POOL_PROBLEMS, PROVIDERS, STALL_REASONS } from '../pool-reasons';
import * as common from './common';
import { type Definition, ourKind } from './definition';

export const capacity = z.object({
  cpu: z.number().describe('Logical CPUs.'),
  memory: z.int().meta({ format: 'int64', description: 'Bytes.' }),
  gpus: z.int().describe('GPUs and other devices passed through.'),
});

export const remedy = z.string().describe('What to do about it, in English.');

export const stall = z
  .object({ reason: z.enum(STALL_REASONS).describe('Why.'), message: common.message, detail: common.detail, remedy })
  .optional()
  .describe('Present while it is not moving on.');

export const serverChoice = z
  .object({
    needed: z.int().describe('How many servers would be taken.'),
    free: z.int().describe('How many are free and match.'),
    names: z.array(z.string()).describe('The host names of the first 50 of those.'),
  })
  .describe('For a dry run that takes servers. If more are free than needed, the Agent provider picks among them.');

const node = z.object({
  machine: z.string().describe("The Machine, in the tenant's control-plane namespace."),
  name: z.string().optional().describe("The Node, in the tenant's cluster, once it has joined."),
  state: z.enum(NODE_STATES).describe('As Cluster API sees it.'),
  vm: common.reference.optional().describe('The VirtualMachine, if it is one.'),
  host: z.string().optional().describe('Where that VM runs.'),
  server: common.reference
    .extend({
      hostname: z.string().optional().describe('Its host name.'),
      model: z.string().optional().describe('Its maker and model.'),
    })
    .optional()
    .describe('The Agent, if it is a server.'),
  capacity: capacity.optional().describe('Its size, if known.'),
  drain: z
    .object({
      since: common.time.describe('When it began.'),
      message: z.string().optional().describe("What it is waiting for, in Cluster API's words."),
    })
    .optional()
    .describe('Present while Cluster API drains it.'),
  stall,
});

const pool = z.object({
  name: z.string().describe('The NodePool.'),
  provider: z.enum(PROVIDERS).describe("What its nodes run on, whatever the NodePool's platform says."),
  hybrid: z.boolean().describe('True if the HybridNodePool of this name backs it.'),
  problem: z.enum(POOL_PROBLEMS).optional().describe('Why it will never get usable nodes.'),
  readyNodes: z.int().describe('How many nodes are Ready.'),
  totalNodes: z.int().describe('How many Machines it has.'),
  freeServers: z.int().optional().describe('For a pool of servers: how many more it could take.'),
  capacity: capacity.describe('The sum over its Ready nodes.'),
  nodes: z.array(node).describe('The first 250 nodes, by Machine name.'),
});

const names = z.array(z.string());

export const status = z
  .object({
    observedGeneration: common.observedGeneration,
    conditions: common.conditions.describe(
      'Provisionable: false while a NodePool has a problem. Stalled: true while a node has a stall.',
    ),
    pools: z.array(pool).describe("The tenant's NodePools, by name."),
    hybrid: z
      .object({
        provider: z.enum(PROVIDERS).describe('The provider that this tenant lacks.'),
        enabled: z.boolean().describe('Whether the chart has it on.'),
        namespaces: names.describe('The namespaces that the chart allows: for VMs, or for the Agents of servers.'),
      })
      .describe('What a HybridNodePool could add to this tenant.'),
  })
  .partial()
  .describe('Changes only when a pool or node does.');

export const definition: Definition = {
  resource: ourKind('NodePoolReport'),
  scope: 'Namespaced',
  shortName: 'nprep',
  description:
    "What a tenant's nodes run on, for people who cannot read its control-plane namespace. " +
    'The controller keeps one beside each HostedCluster, with its name.',
  spec: z.object({}).describe('Empty: there is nothing to ask for.'),
  status,
  columns: [
    { name: 'Provisionable', jsonPath: '.status.conditions[?(@.type=="Provisionable")].status' },
    { name: 'Status', jsonPath: '.status.conditions[?(@.type=="Provisionable")].message' },
    { name: 'Stalled', jsonPath: '.status.conditions[?(@.type=="Stalled")].message' },
  ],
};

import type { z } from 'zod';
import type { Taint } from '../upstream/kubernetes';
import { API_VERSION, GROUP } from './labels';
import { type KubeObject, resource } from '../object';
import type * as pool from './schemas/hybrid-node-pool';
import type * as move from './schemas/node-pool-move';
import type * as report from './schemas/node-pool-report';

export type PoolStatus = z.output<typeof pool.status>;
export type Check = NonNullable<PoolStatus['checks']>[number];
export type Member = NonNullable<PoolStatus['members']>[number];
export type VirtualMachineSettings = z.output<typeof pool.kubeVirt>;
export type BareMetalSettings = z.output<typeof pool.bareMetal>;
export interface HybridNodePool extends KubeObject {
  spec: z.output<typeof pool.spec>;
  status?: PoolStatus;
}

export type MoveStatus = z.output<typeof move.status>;
export type MoveBlocker = NonNullable<MoveStatus['blockers']>[number];
export type MoveWarning = NonNullable<MoveStatus['warnings']>[number];
export type Departure = NonNullable<MoveStatus['departures']>[number];
export type HeldBackPod = NonNullable<MoveStatus['cannotFollow']>[number];
export interface NodePoolMove extends KubeObject {
  spec: z.output<typeof move.spec>;
  status?: MoveStatus;
}

export type Capacity = z.output<typeof report.capacity>;
export type ServerChoice = z.output<typeof report.serverChoice>;
export type ReportStatus = z.output<typeof report.status>;
export type PoolReport = NonNullable<ReportStatus['pools']>[number];
export type NodeReport = PoolReport['nodes'][number];
export interface NodePoolReport extends KubeObject {
  spec: object;
  status?: ReportStatus;
}

export const HybridNodePools = resource<HybridNodePool>(API_VERSION, 'HybridNodePool');
export const NodePoolMoves = resource<NodePoolMove>(API_VERSION, 'NodePoolMove');
export const NodePoolReports = resource<NodePoolReport>(API_VERSION, 'NodePoolReport');

/** On what a HybridNodePool created, and on the Agents that it approved: its UID. */
export const POOL_UID_LABEL = `${GROUP}/pool-uid`;
/** On the Agent provider's objects: the control-plane namespace that they serve. */
export const PROVIDER_LABEL = `${GROUP}/agent-provider`;
/** On a NodePool, Machine or guest Node that a NodePoolMove has changed: which move, and what to give back. */
export const MOVE_ANNOTATION = `${GROUP}/move`;
/** On a tenant's pod, beside the label that has Cluster API's drain skip it: we set that one. */
export const LEFT_BEHIND_LABEL = `${GROUP}/left-behind`;

/** Ingress reaches a KubeVirt tenant's routers only on VMs, so servers repel pods unless told otherwise. */
export const BARE_METAL_TAINT: Taint = { key: `${GROUP}/bare-metal`, value: 'true', effect: 'NoSchedule' };

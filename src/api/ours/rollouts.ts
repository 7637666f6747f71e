import type { z } from 'zod';
import { type KubeObject, resource } from '../object';
import { API_VERSION, GROUP } from './labels';
import type * as rollout from './schemas/host-rollout';

export type RolloutSpec = z.output<typeof rollout.spec>;
export type RolloutWindow = NonNullable<RolloutSpec['windows']>[number];

export type RolloutStatus = z.output<typeof rollout.status>;
export type RolloutHost = NonNullable<RolloutStatus['hosts']>[number];
export type RolloutTenant = NonNullable<RolloutStatus['tenants']>[number];
export type RolloutBlocker = NonNullable<RolloutStatus['blockers']>[number];
export type RolloutWarning = NonNullable<RolloutStatus['warnings']>[number];
export type Estimate = NonNullable<RolloutStatus['estimate']>;
export type Receipt = NonNullable<RolloutStatus['receipts']>[number];
export type ReceiptMove = Receipt['moves'][number];

export interface HostRollout extends KubeObject {
  spec: RolloutSpec;
  status?: RolloutStatus;
}

export const HostRollouts = resource<HostRollout>(API_VERSION, 'HostRollout');

/** With a rollout's name after it, the key of the PreferNoSchedule taint on the hosts that still wait. */
export const STEERING_TAINT_PREFIX = `rollout.${GROUP}/`;

import type { z } from 'zod';
import { API_VERSION } from './labels';
import { type KubeObject, resource } from '../object';
import type * as common from './schemas/common';
import type * as guest from './schemas/guest-maintenance';
import type * as host from './schemas/host-maintenance';
import type * as policy from './schemas/maintenance-policy';

export type StoredBlocker = z.output<typeof common.blockers>[number];
export type Warning = z.output<typeof common.warnings>[number];
export type Subject = z.output<typeof common.subject>;
export type Treatment = z.output<typeof common.treatment>;
export type Headcount = z.output<typeof common.headcounts>[number];
export type StatusCondition = z.output<typeof common.conditions>[number];

export type GuestStatus = z.output<typeof guest.status>;
export interface GuestMaintenance extends KubeObject {
  spec: z.output<typeof guest.spec>;
  status?: GuestStatus;
}

export type HostStatus = z.output<typeof host.status>;
export type HostGuest = NonNullable<HostStatus['guests']>[number];
export interface HostMaintenance extends KubeObject {
  spec: z.output<typeof host.spec>;
  status?: HostStatus;
}

export type Policy = z.output<typeof policy.settings>;
export interface MaintenancePolicy extends KubeObject {
  spec: z.output<typeof policy.spec>;
  status?: z.output<typeof policy.status>;
}

export const GuestMaintenances = resource<GuestMaintenance>(API_VERSION, 'GuestMaintenance');
export const HostMaintenances = resource<HostMaintenance>(API_VERSION, 'HostMaintenance');
export const MaintenancePolicies = resource<MaintenancePolicy>(API_VERSION, 'MaintenancePolicy', 'maintenancepolicies');

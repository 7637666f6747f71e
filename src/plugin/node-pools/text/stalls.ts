import type { StallReason } from '../../../api/ours/pool-reasons';
import { findingTexts } from '../../shared/vocabulary';

export const stallText = findingTexts<StallReason>((t) => ({
  ImageNotReady: {
    title: t('The discovery image is not ready'),
    remedy: t("Check the pool's InfraEnv and its pull secret."),
  },
  VirtualMachineNotRunning: {
    title: t('The VM is not running'),
    remedy: t("Check the VM's events and its DataVolumes."),
  },
  VirtualMachineMissing: {
    title: t('The VM was deleted'),
    remedy: t('Delete its Machine, and another VM takes its place.'),
  },
  AgentNotRegistered: {
    title: t('The VM runs, but no Agent has registered'),
    remedy: t("Check that the VM's network has DHCP and DNS, and reaches assisted-service."),
  },
  AgentMismatch: {
    title: t('An Agent that does not match the VM was left unapproved'),
    remedy: t('Find out what registered it. Delete the VM, and another takes its place.'),
  },
  AgentDisconnected: {
    title: t('The Agent has stopped reporting'),
    remedy: t("Check the machine's power and network."),
  },
  ValidationsFailing: {
    title: t('The Agent fails validation'),
    remedy: t("Fix what the Agent's status lists under validationsInfo."),
  },
  NoFreeServer: {
    title: t('No matching server is free'),
    remedy: t('Approve more Agents, widen the selector or ask for fewer nodes.'),
  },
  ClaimedByOtherPool: {
    title: t('Another pool has taken this VM'),
    remedy: t("Exclude guestdrain.io/pool-uid in that pool's selector, then delete its Machine."),
  },
  InstallationFailed: {
    title: t('The installation failed'),
    remedy: t('Delete its Machine to try again.'),
  },
  NodeNotReady: {
    title: t('The node is not Ready'),
    remedy: t("Check the Node's conditions in the tenant."),
  },
  DrainBlocked: {
    title: t('The drain cannot finish'),
    remedy: t("Check the tenant's disruption budgets, and its pods that do not stop."),
  },
  TenantUnreachable: {
    title: t("The tenant's API server cannot be reached"),
    remedy: t("Check the tenant's control plane."),
  },
  TakingTooLong: {
    title: t('This stage is taking too long'),
    remedy: t('Check the conditions of the Machine and the Agent.'),
  },
}));

export const GROUP = 'guestdrain.io';
export const API_VERSION = `${GROUP}/v1alpha1`;
export const FINALIZER = `${GROUP}/give-back`;

/** "true" on each namespace that the gates guard. */
export const PROTECTED_LABEL = `${GROUP}/protected`;
/** On a protected namespace while the gates are missing. The console cannot look for them: their URLs are secret. */
export const GATES_REMOVED_ANNOTATION = `${GROUP}/gates-removed`;
/** On a tenant's control-plane namespace: "true" or "false", by the last probe of its API server. */
export const REACHABLE_LABEL = `${GROUP}/reachable`;
/** Beside that label, while it is "false": the error. */
export const UNREACHABLE_ANNOTATION = `${GROUP}/unreachable`;
/** On the VMs of a HybridNodePool: its name. Only a hint; the pool's status decides. */
export const POOL_LABEL = `${GROUP}/pool`;
/** Cluster API puts this on a native pool's VMs. Only a hint; the Machine decides. */
export const CAPK_MACHINE_LABEL = 'capk.cluster.x-k8s.io/kubevirt-machine-name';

// On requests, where they apply, so that records can be selected.
export const TENANT_LABEL = `${GROUP}/tenant`;
/** The host that was left. */
export const HOST_LABEL = `${GROUP}/host`;
export const ROLLOUT_LABEL = `${GROUP}/rollout`;
/** "true" on the record of a VM that was only observed. */
export const OBSERVED_LABEL = `${GROUP}/observed`;

// Admission writes these on our own kinds and restores them if anyone else does.
export const REQUESTER_ANNOTATION = `${GROUP}/requester`;
export const FORCED_BY_ANNOTATION = `${GROUP}/forced-by`;
export const ENDED_BY_ANNOTATION = `${GROUP}/ended-by`;
export const CAUSE_ANNOTATION = `${GROUP}/cause`;

/** "true" keeps a preview or a finished record from expiring. */
export const KEEP_ANNOTATION = `${GROUP}/keep`;
/** On a HostMaintenance, by `kubectl guest-drain rollout`: who is running a command for the host, and since when. */
export const COMMAND_ANNOTATION = `${GROUP}/command`;
/** On a Node or Machine: who holds it, and what to give back. */
export const HOLD_ANNOTATION = `${GROUP}/hold`;
/** On a Node that is cordoned or has planned work: why and when, for its administrator. */
export const NOTICE_ANNOTATION = `${GROUP}/notice`;
/** On a VMI: changing it makes KubeVirt retry a migration that the gate now lets through. */
export const MIGRATION_NUDGE_ANNOTATION = `${GROUP}/release-migration`;

/** "true" on a spare guest's NodePool, which we remove when it is no longer needed. */
export const SPARE_LABEL = `${GROUP}/spare`;
/** On a Machine: what its tenant has been told and has answered, where the tenant cannot change it. */
export const ANNOUNCEMENT_ANNOTATION = `${GROUP}/announcement`;

// Inside a tenant.
/** On a guest with planned work: "scheduled", then "active". */
export const MAINTENANCE_LABEL = `${GROUP}/maintenance`;
/** On a guest, by the tenant: the time until which it asks us to put planned work off. */
export const POSTPONE_ANNOTATION = `${GROUP}/postpone-until`;
/** On a Deployment, by the tenant: "true" or "false" overrides the policy's surge. */
export const SURGE_ANNOTATION = `${GROUP}/surge`;
/** On a pod whose replacement has been started first: the pod-template-hash to give back. */
export const SURGED_LABEL = `${GROUP}/surged`;
/** The condition of a guest whose drain is held up. */
export const DRAIN_CONDITION = 'GuestDrainBlocked';

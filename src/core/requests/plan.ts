import type { KubeObject } from '../../api/object';
import type { StatusCondition } from '../../api/ours/maintenance';
import type { Blocker } from './findings';

/** What the statuses of all kinds of request have in common. */
export interface RequestStatus {
  observedGeneration?: number;
  phase?: string;
  message?: string;
  conditions?: StatusCondition[];
  blockers?: (Blocker<string> & { since: string })[];
  expiresAt?: string;
}

/** One of our objects that asks for work. */
export interface Request extends KubeObject {
  spec: { dryRun: boolean; ended?: boolean };
  status?: RequestStatus;
}

/** Names a dry run that a dialog or a command has made for itself, and deletes again. */
export const PREVIEW_PREFIX = 'preview-';

/** What a planner makes of one snapshot. The driver runs `checks`, then stores `status`, then takes `steps`. */
export interface Plan<Status, Step> {
  status: Status;
  /** Each is safe to repeat, and none can touch an object other than the one that was looked at. */
  steps: Step[];
  /** When to plan again, even if nothing has changed. */
  wakeAt: number;
  /** Reads that bypass the caches, for a decision that cannot be undone. If one fails, the plan is dropped. */
  checks?: Step[];
  /**
   * Present if the plan takes something that requests share: a slot in a tenant's budget, room on the hosts or a
   * part of the control plane's quorum. Such plans are made and stored one at a time. The list has the steps that
   * store the claim, and is empty where the status alone does.
   */
  claim?: Step[];
  /** The request has changed something that it must give back, or is about to. */
  needsFinalizer: boolean;
  /** The request may stay as it is for any length of time, as a host under maintenance does. */
  isAtRest?: boolean;
}

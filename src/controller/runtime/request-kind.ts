import type { Inquiries } from '../../core/requests/inquiries';
import type { Plan, Request } from '../../core/requests/plan';
import type { Cache } from '../../kube/cache';
import type { Happening } from '../telemetry/events';
import type { HoldWriter } from './hold-writer';
import type { Pass } from './loop';

export type StatusOf<R extends Request> = NonNullable<R['status']>;

/** A plan, and how to take its steps and checks in the clusters that it was made from. */
export interface ReadyPlan<R extends Request, Step> extends Plan<StatusOf<R>, Step> {
  take(step: Step, holds: HoldWriter): Promise<unknown>;
}

/** There is nothing to say yet, as while a tenant is connecting. The stored status stays as it is. */
export interface Deferral {
  deferUntil: number;
}

export type Planned<R extends Request, Step> = ReadyPlan<R, Step> | Deferral;

/** All that the driver needs to know of one kind of request. */
export interface RequestKind<R extends Request, Step> {
  /** Names the kind's loop in logs and metrics. */
  name: string;
  cache: Cache<R>;
  plan(request: R, pass: Pass, inquiries: Inquiries): Planned<R, Step> | Promise<Planned<R, Step>>;
  /** A record: it has finished, and is never planned again. */
  isOver(request: R): boolean;
  labelsOf(request: R): Record<string, string>;
  /** Requests with the same key are planned one after another, in `order`. By default, and as a preview, each has its own. */
  queueKeyOf?(request: R): string;
  order?(a: R, b: R): number;
  /** The part of a status that is stored at once. The rest is mere progress, and is stored once a second. */
  essentialsOf?(status: StatusOf<R>): object;
  /** The conditions that cannot be left True while the request cannot be planned. */
  perishableConditions?: string[];
  /** Called with each stored status, to count metrics. Returns the Events beyond those for phases and blockers. */
  publish?(before: R, status: StatusOf<R>): Happening[];
  /** For how long news from a tenant is gathered before it starts a pass. */
  tenantNewsMs?: number;
}

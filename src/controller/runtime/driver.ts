import pLimit from 'p-limit';
import { isDeleting, keyOf, type Ref } from '../../api/object';
import { FINALIZER } from '../../api/ours/labels';
import { toTimestamp } from '../../core/objects/units';
import { type Blocker, nextImpatience, stuckOn, waitFor } from '../../core/requests/findings';
import { answeredAtOnce } from '../../core/requests/inquiries';
import type { Request } from '../../core/requests/plan';
import { hasFinalizer } from '../../core/requests/records';
import { unplannedStatus, withTrouble } from '../../core/requests/troubles';
import { evenIfStale, WatchLostError } from '../../kube/staleness';
import { saveStatus, setFinalizer } from '../../kube/writes';
import { announce, newsOf } from '../telemetry/events';
import type { Context } from './context';
import { expire } from './expiry';
import { Failures } from './failures';
import { HoldWriter } from './hold-writer';
import { allOf } from './all-of';
import { type Loop, type Pass, RECHECK_MS, startLoop } from './loop';
import type { Planned, ReadyPlan, RequestKind, StatusOf } from './request-kind';
import { postponement } from './status-throttle';

/** A request that says the same for this long, and names no blocker, gets the blocker NoProgress. */
export const NO_PROGRESS_MS = 15 * 60_000;

/** A new preview that takes longer first says what it knows so far. */
const FIRST_WORD_MS = 1000;

/** Shared by all kinds, so that each claim is planned with the one before it in view. */
const oneClaimAtATime = pLimit(1);

/** Takes a stored plan's steps, and resolves to the time of the next pass. */
type Act = () => Promise<number>;

/** What the driver knows of a request beyond its object. Losing it only delays a blocker. */
interface Memory {
  holds: HoldWriter;
  message?: string;
  /** When the request began to say that. */
  unchangedSince: number;
}

/** The life of every kind of request: plan, check, store, take the steps, and at last expire. */
export class Driver<R extends Request, Step> {
  private readonly loop: Loop;
  private readonly openRequests: () => R[];
  /** Both by the request's UID. */
  private readonly failures = new Failures();
  private readonly memories = new Map<string, Memory>();

  constructor(
    private readonly kind: RequestKind<R, Step>,
    private readonly context: Context,
  ) {
    const { name, cache, tenantNewsMs } = kind;
    const byState = cache.index((request) => (this.isOpen(request) ? 'open' : undefined));
    this.openRequests = () => byState('open');
    const keys = (): string[] => this.openRequests().map((request) => this.queueKeyOf(request));
    this.loop = startLoop(context, { name, keys, tenantNewsMs }, (pass) => this.reconcile(pass));

    cache.onChange((request, previous, deleted) => {
      // The key that it had before must let go of its tenant's connection.
      for (const version of [request, previous ?? request]) this.loop.add(this.queueKeyOf(version));
      if (!deleted && this.isOpen(request)) return;
      this.failures.clear(request.metadata.uid);
      this.memories.delete(request.metadata.uid);
    });
    expire(cache, context);
    const unfinished = (): R[] => this.openRequests().filter((request) => !kind.isOver(request));
    context.metrics.follow(cache.resource.kind, unfinished, context.signal);
  }

  /** Plans again the unfinished requests that some news concerns. The driver sees to a request's own changes. */
  wake(concerns: (request: R) => boolean = () => true, delayMs = 0): void {
    for (const request of this.openRequests().filter(concerns)) this.loop.add(this.queueKeyOf(request), delayMs);
  }

  private isOpen(request: R): boolean {
    return !this.kind.isOver(request) || hasFinalizer(request) || this.lacksLabels(request);
  }

  private lacksLabels(request: R): boolean {
    return Object.entries(this.kind.labelsOf(request)).some(([key, value]) => request.metadata.labels?.[key] !== value);
  }

  /** A stale cache may give a wrong key. That is harmless, since the plan reads the same caches and is held. */
  private queueKeyOf(request: R): string {
    // No real request ever waits behind a preview.
    if (request.spec.dryRun) return `preview ${keyOf(request.metadata)}`;
    return evenIfStale(() => this.kind.queueKeyOf?.(request)) ?? keyOf(request.metadata);
  }

  /** Each plan is stored before the next is made. The steps then run side by side. */
  private async reconcile(pass: Pass): Promise<number> {
    const requests = this.openRequests().filter((request) => this.queueKeyOf(request) === pass.key);
    const work: Promise<number>[] = [];
    for (const { metadata } of requests.sort(this.kind.order ?? (() => 0))) {
      const decided = this.decide(metadata, pass);
      const done = decided.then((act) => act());
      done.catch((error: unknown) => this.failures.note(metadata.uid, error));
      work.push(done);
      await decided.catch(() => undefined);
    }
    return Math.min(...(await allOf(work)));
  }

  private async decide(ref: Ref, pass: Pass): Promise<Act> {
    const request = this.kind.cache.get(ref);
    if (!request || this.queueKeyOf(request) !== pass.key) return async () => Infinity;
    if (this.kind.isOver(request)) return () => this.mark(request, request, false).then(() => Infinity);
    try {
      return await this.planAndStore(request, pass);
    } catch (error) {
      if (error instanceof WatchLostError) {
        await this.storeTrouble(ref, waitFor('WatchLost', undefined, error.message));
        return async () => Date.now() + RECHECK_MS;
      }
      const failure = this.failureOf(request);
      if (failure) await this.storeTrouble(ref, failure);
      throw error;
    }
  }

  private async planAndStore(request: R, pass: Pass, mayClaim = false): Promise<Act> {
    const plan = await (request.spec.dryRun
      ? this.preview(request, pass)
      : pass.metered(() => this.kind.plan(request, pass, answeredAtOnce(pass.withTenant))));
    if ('deferUntil' in plan) return async () => plan.deferUntil;
    if (plan.claim && !mayClaim) return oneClaimAtATime(() => this.planAndStore(request, pass, true));

    const { holds } = this.memoryOf(request);
    const trouble = this.troubleOf(request, plan);
    const status = trouble ? withTrouble(request, plan.status, trouble, Date.now()) : plan.status;
    // The finalizer goes on before anything is changed, and comes off only after the last step.
    const marked = await this.mark(request, { ...request, status }, plan.needsFinalizer || hasFinalizer(request));
    await allOf((plan.checks ?? []).map((check) => plan.take(check, holds)));
    const postponedUntil = postponement(marked, status, this.kind.essentialsOf, Date.now());
    const stored = postponedUntil ? marked : await this.store(marked, status);
    for (const step of plan.claim ?? []) await plan.take(step, holds);

    return async () => {
      for (const step of plan.steps) await plan.take(step, holds);
      if (!plan.needsFinalizer) await setFinalizer(this.kind.cache, stored, FINALIZER, false);
      const hadFailed = this.failureOf(request) !== undefined;
      this.failures.clear(request.metadata.uid);
      // Only another pass can take the failure out of the status.
      return hadFailed
        ? Date.now()
        : Math.min(plan.wakeAt, nextImpatience(status.blockers), postponedUntil ?? Infinity);
    };
  }

  private async preview(request: R, pass: Pass): Promise<Planned<R, Step>> {
    const { previews, signal } = this.context;
    const { uid, generation, creationTimestamp } = request.metadata;
    const isStillAsked = (): boolean => {
      const { metadata } = this.kind.cache.get(request.metadata) ?? {};
      return !signal.aborted && metadata?.uid === uid && metadata.generation === generation;
    };
    const dueAt = request.status ? Infinity : Date.now() + FIRST_WORD_MS;
    const mayGoOn = (): boolean => Date.now() < dueAt && isStillAsked();

    const { plan, asOf } = await previews.plan(
      { session: pass.session, askedAt: Date.parse(creationTimestamp), mayGoOn, signal },
      (inquiries) => (isStillAsked() ? this.kind.plan(request, pass, inquiries) : { deferUntil: Infinity }),
    );
    if (asOf === undefined || 'deferUntil' in plan) return plan;
    return { ...plan, status: { ...plan.status, observedAt: toTimestamp(asOf) } };
  }

  /** Sets the finalizer, and the labels that `planned` should have, in one write. */
  private async mark(request: R, planned: R, needsFinalizer: boolean): Promise<R> {
    // Kubernetes adds no finalizer to an object that is being deleted.
    const isGuarded = needsFinalizer && (hasFinalizer(request) || !isDeleting(request));
    if (isGuarded === hasFinalizer(request) && !this.lacksLabels(planned)) return request;
    const others = (request.metadata.finalizers ?? []).filter((name) => name !== FINALIZER);
    const finalizers = isGuarded ? [...others, FINALIZER] : others;
    return this.kind.cache.patch(request, { metadata: { finalizers, labels: this.kind.labelsOf(planned) } });
  }

  private async store(request: R, status: StatusOf<R>): Promise<R> {
    const { cache, publish } = this.kind;
    const stored = await saveStatus(cache, request, status);
    if (stored === request || request.spec.dryRun) return stored;
    for (const happening of [...newsOf(request.status, status), ...(publish?.(request, status) ?? [])])
      announce(this.context, cache.resource, request, happening);
    return stored;
  }

  private async storeTrouble(ref: Ref, trouble: Blocker): Promise<void> {
    const { cache, perishableConditions = [] } = this.kind;
    const request = cache.get(ref);
    if (request) await this.store(request, unplannedStatus(request, trouble, perishableConditions, Date.now()));
  }

  private failureOf({ metadata }: R): Blocker | undefined {
    const message = this.failures.messageFor(metadata.uid);
    return message === undefined ? undefined : waitFor('RequestFailed', undefined, message);
  }

  private troubleOf(
    request: R,
    { status, steps, checks = [], claim = [], isAtRest }: ReadyPlan<R, Step>,
  ): Blocker | undefined {
    const memory = this.memoryOf(request);
    const mayWait = isAtRest || request.spec.dryRun || Boolean(status.blockers?.length);
    if (mayWait || status.message !== (memory.message ?? status.message)) memory.unchangedSince = Date.now();
    memory.message = status.message;

    const failure = steps.length + checks.length + claim.length > 0 ? this.failureOf(request) : undefined;
    const isIdle = Date.now() >= memory.unchangedSince + NO_PROGRESS_MS;
    return failure ?? (isIdle ? stuckOn('NoProgress', undefined, status.phase) : undefined);
  }

  private memoryOf({ metadata, status }: R): Memory {
    // An earlier leader may have waited long enough already.
    const wasIdle = status?.blockers?.some(({ reason }) => reason === 'NoProgress');
    const memory = this.memories.get(metadata.uid) ?? {
      holds: new HoldWriter(),
      unchangedSince: wasIdle ? -Infinity : Date.now(),
    };
    this.memories.set(metadata.uid, memory);
    return memory;
  }
}

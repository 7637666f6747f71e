import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { HostedCluster } from '../../api/upstream/hypershift';
import type { TenantAccess } from '../../core/objects/cluster';
import { groupBy } from '../../core/objects/group-by';
import type { Inquiries } from '../../core/requests/inquiries';
import { pause } from '../../kube/backoff';
import { planWithinLimit, type TenantSession } from '../clusters/tenant-session';
import type { Tenants } from '../clusters/tenants';
import { allOf } from './all-of';
import { PreviewLane } from './preview-lane';

/** While several tenants take more than this as JSON, a preview lets go of each as soon as it has its answers. */
export const MAX_FOLLOWED_BYTES = 16 * 2 ** 20;
/** For how long the answers of such a tenant stand before it is listed again. */
export const REVISIT_MS = 5 * 60_000;
/** Other answers serve only the passes that are under way. */
const SHARING_MS = 10_000;
const MAX_ANSWERS = 20_000;
/** More would take memory, and one would let a slow tenant hold up the rest. */
const TENANTS_LISTED_AT_ONCE = 2;
/** A tenant that takes longer to list is reported as still connecting. */
const CONNECTING_MS = 60_000;
const POLL_MS = 20;
/** Comparing and storing a status, here and in the API server. */
const STORING_MS = 4;

/** One pass of one preview. */
export interface Sitting {
  session: TenantSession;
  /** When the preview was asked for. No answer from before that is used. */
  askedAt: number;
  /** Once this is false, the plan is made with the answers that there are. */
  mayGoOn(): boolean;
  signal: AbortSignal;
}

interface Answer {
  value: unknown;
  at: number;
}

interface Inquiry {
  key: string;
  tenant?: HostedCluster;
}

interface OfSite extends Inquiry {
  steps(): Iterable<unknown>;
}

interface OfTenant extends Inquiry {
  tenant: HostedCluster;
  work(access: TenantAccess): unknown;
}

interface Round extends Sitting {
  startedAt: number;
  answers: Map<string, Answer>;
}

/**
 * Plans previews at a pace that leaves real work alone, and answers their inquiries. A pass takes another preview's
 * answer only if it was found after the pass began, so nothing has to know what makes an answer out of date.
 */
export class Previews {
  private readonly lane = new PreviewLane();
  private readonly listing = pLimit(TENANTS_LISTED_AT_ONCE);
  private readonly answers = new LRUCache<string, Answer>({ max: MAX_ANSWERS, ttl: REVISIT_MS, ttlAutopurge: true });

  constructor(private readonly tenants: Tenants) {}

  /** `asOf` is present if the plan rests on an earlier visit to a tenant that has been let go. */
  async plan<P>(sitting: Sitting, make: (inquiries: Inquiries) => P): Promise<{ plan: Awaited<P>; asOf?: number }> {
    const round: Round = { ...sitting, startedAt: Date.now(), answers: new Map() };
    for (;;) {
      const [ofSite, ofTenants]: [OfSite[], OfTenant[]] = [[], []];
      const ask = <I extends Inquiry, T>(inquiry: I, open: I[]): T | undefined => {
        if (!this.recall(inquiry, round)) open.push(inquiry);
        return round.answers.get(inquiry.key)?.value as T | undefined;
      };
      const inquiries: Inquiries = {
        inSteps: (key, steps) => ask({ key, steps }, ofSite),
        ofSite: (key, work) => inquiries.inSteps(key, () => [work()])?.[0],
        ofTenant: (tenant, topic, work) => ask({ key: `${tenant.metadata.uid} ${topic}`, tenant, work }, ofTenants),
      };
      const plan = await this.lane.run(() => make(inquiries), round.signal, STORING_MS);
      if (ofSite.length + ofTenants.length === 0 || !round.mayGoOn()) {
        const oldest = Math.min(...[...round.answers.values()].map(({ at }) => at));
        return { plan, asOf: oldest < round.startedAt ? oldest : undefined };
      }
      // These first: their answers may lead to more inquiries of a tenant, which should be listed only once.
      for (const inquiry of ofSite) await this.answerOfSite(inquiry, round);
      if (ofSite.length > 0) continue;
      await allOf(groupBy(ofTenants, ({ tenant }) => tenant).map(([tenant, its]) => this.visit(tenant, its, round)));
    }
  }

  /** Whether the round has the answer, which it may take from another. */
  private recall({ key, tenant }: Inquiry, round: Round): boolean {
    if (round.answers.has(key)) return true;
    const known = this.answers.get(key);
    const wasLetGo = tenant !== undefined && !this.tenants.isOpen(tenant);
    const oldest = wasLetGo ? Math.max(round.askedAt, round.startedAt - REVISIT_MS) : round.startedAt;
    if (!known || known.at <= oldest) return false;
    round.answers.set(key, known);
    // Its changes must wake this preview too.
    if (tenant && !wasLetGo && !this.holdsTooMuch()) round.session.use(tenant);
    return true;
  }

  private async answerOfSite(inquiry: OfSite, round: Round): Promise<void> {
    const items: unknown[] = [];
    let begun: { steps: Iterator<unknown>; at: number } | undefined;
    const takeStep = (): void => {
      begun ??= { at: Date.now(), steps: inquiry.steps()[Symbol.iterator]() };
      const { done, value } = begun.steps.next();
      if (done) this.note(inquiry, { value: items, at: begun.at }, round);
      else items.push(value);
    };
    while (this.needsAnswer(inquiry, round)) await this.inTurn(inquiry, round, takeStep);
  }

  private async visit(tenant: HostedCluster, inquiries: OfTenant[], round: Round): Promise<void> {
    const { session, signal } = round;
    const isListing = (access: TenantAccess): boolean =>
      access.state === 'Connecting' && Date.now() < access.since + CONNECTING_MS;

    // After one inquiry that was too costly, the others get the same answer without being tried.
    let refusal: TenantAccess<never> | undefined;
    const answer = (inquiry: OfTenant): void => {
      const at = Date.now();
      const value = planWithinLimit(refusal ?? session.use(tenant), (access) => {
        if ('tooLarge' in access) refusal = access;
        return inquiry.work(access);
      });
      this.note(inquiry, { value, at }, round);
    };

    const stay = async (): Promise<void> => {
      if (!inquiries.some((inquiry) => this.needsAnswer(inquiry, round))) return;
      while (round.mayGoOn() && isListing(session.use(tenant))) await pause(POLL_MS, signal);
      for (const inquiry of inquiries) await this.inTurn(inquiry, round, () => answer(inquiry));
      if (round.mayGoOn() && session.use(tenant).state === 'Connected' && this.holdsTooMuch()) session.letGo(tenant);
    };
    return this.tenants.isOpen(tenant) ? stay() : this.listing(stay);
  }

  private needsAnswer(inquiry: Inquiry, round: Round): boolean {
    return round.mayGoOn() && !this.recall(inquiry, round);
  }

  /** Another preview may have found the answer while this one waited. */
  private async inTurn(inquiry: Inquiry, round: Round, work: () => void): Promise<void> {
    if (this.needsAnswer(inquiry, round))
      await this.lane.run(() => this.needsAnswer(inquiry, round) && work(), round.signal);
  }

  private note({ key, tenant }: Inquiry, answer: Answer, round: Round): void {
    round.answers.set(key, answer);
    this.answers.set(key, answer, { ttl: tenant ? REVISIT_MS : SHARING_MS });
  }

  private holdsTooMuch(): boolean {
    return this.tenants.size > 1 && this.tenants.heldBytes > MAX_FOLLOWED_BYTES;
  }
}

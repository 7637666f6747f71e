import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { HostedCluster } from '../../api/upstream/hypershift';
import type { TenantAccess } from '../../core/objects/cluster';
import { groupBy } from '../../core/objects/group-by';
import type { Inquiries } from '../../core/requests/inquiries';
import { pause } from '../../kube/backoff';
import type { TenantCaches } from '../clusters/tenant-caches';
import { planWithinLimit, type TenantSession } from '../clusters/tenant-session';
import type { Tenants } from '../clusters/tenants';
import { allOf } from './loop';
import { PreviewLane } from './preview-lane';

/** While the connected tenants take more than this as JSON, a preview lets go of each as soon as it has its answers. */
export const MAX_FOLLOWED_BYTES = 40 * 2 ** 20;
/** For how long the answers of such a tenant stand before it is listed again. */
export const REVISIT_MS = 5 * 60_000;
const MAX_ANSWERS = 20_000;
const TENANTS_LISTED_AT_ONCE = 3;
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
  value: object;
  at: number;
}

interface Question {
  key: string;
  tenant?: HostedCluster;
  work(access: TenantAccess): object;
}

interface Round extends Sitting {
  startedAt: number;
  answers: Map<string, Answer>;
}

const NO_TENANT: TenantAccess<never> = { state: 'Connecting', since: 0 };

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
      const open: Question[] = [];
      const ask = <T>(question: Question): T | undefined => {
        if (!this.recall(question, round)) open.push(question);
        return round.answers.get(question.key)?.value as T | undefined;
      };
      const inquiries: Inquiries = {
        ofSite: (topic, work) => ask({ key: topic, work }),
        ofTenant: (tenant, topic, work) => ask({ key: `${tenant.metadata.uid} ${topic}`, tenant, work }),
      };
      const plan = await this.lane.run(() => make(inquiries), round.signal, STORING_MS);
      if (open.length === 0 || !round.mayGoOn()) {
        const oldest = Math.min(...[...round.answers.values()].map(({ at }) => at));
        return { plan, asOf: oldest < round.startedAt ? oldest : undefined };
      }
      await allOf(groupBy(open, ({ tenant }) => tenant).map(([tenant, its]) => this.visit(tenant, its, round)));
    }
  }

  /** Whether the round has the answer, which it may take from another. */
  private recall({ key, tenant }: Question, round: Round): boolean {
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

  private async visit(tenant: HostedCluster | undefined, questions: Question[], round: Round): Promise<void> {
    if (!tenant) return this.answer(questions, round, () => NO_TENANT);
    const { session, signal } = round;
    const isListing = (access: TenantAccess): boolean =>
      access.state === 'Connecting' && Date.now() < access.since + CONNECTING_MS;

    const stay = async (): Promise<void> => {
      if (!round.mayGoOn() || questions.every((question) => this.recall(question, round))) return;
      while (isListing(session.use(tenant))) {
        if (!round.mayGoOn()) return;
        await pause(POLL_MS, signal);
      }
      await this.answer(questions, round, () => session.use(tenant));
      const isAnswered = questions.every(({ key }) => round.answers.has(key));
      if (isAnswered && session.use(tenant).state === 'Connected' && this.holdsTooMuch()) session.letGo(tenant);
    };
    return this.tenants.isOpen(tenant) ? stay() : this.listing(stay);
  }

  private async answer(questions: Question[], round: Round, look: () => TenantAccess<TenantCaches>): Promise<void> {
    // After one question that was too costly, the others get the same answer without being tried.
    let refusal: TenantAccess<never> | undefined;
    const settle = (question: Question): void => {
      if (!round.mayGoOn() || this.recall(question, round)) return;
      const at = Date.now();
      const value = planWithinLimit(refusal ?? look(), (access) => {
        if ('tooLarge' in access) refusal = access;
        return question.work(access);
      });
      this.answers.set(question.key, { value, at });
      round.answers.set(question.key, { value, at });
    };
    for (const question of questions) {
      if (round.mayGoOn() && !this.recall(question, round)) await this.lane.run(() => settle(question), round.signal);
    }
  }

  private holdsTooMuch(): boolean {
    return this.tenants.heldBytes > MAX_FOLLOWED_BYTES;
  }
}

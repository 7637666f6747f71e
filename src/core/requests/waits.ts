// A planner is a list of waits. A wait looks at a snapshot, and either is done or says what holds the request up.

import type { Plan } from './plan';

interface WithFindings {
  blockers?: object[];
  warnings?: object[];
}

type BlockerOf<Status extends WithFindings> = Omit<NonNullable<Status['blockers']>[number], 'since'>;

/** What a wait has found. Unless it is done, it ends the pass. */
export interface Progress<Status extends WithFindings, Step> extends Partial<
  Pick<Plan<Status, Step>, 'steps' | 'wakeAt' | 'checks' | 'claim'>
> {
  isDone?: boolean;
  /** Fields of the status to change. The waits that follow see them in their snapshot. */
  notes?: Partial<Status>;
  blockers?: BlockerOf<Status>[];
  warnings?: Status['warnings'];
}

interface WithStatus {
  status: WithFindings;
}

export type Wait<Snapshot extends WithStatus, Step> = (snapshot: Snapshot) => Progress<Snapshot['status'], Step>;

export const DONE = { isDone: true } as const;

/** Done if the list is empty. */
export const blockedBy = <B>(blockers: B[]): { isDone: boolean; blockers: B[] } => ({
  isDone: blockers.length === 0,
  blockers,
});

/** Done if the list is empty. */
export const doneAfter = <Step>(steps: Step[]): { isDone: boolean; steps: Step[] } => ({
  isDone: steps.length === 0,
  steps,
});

const join = <T>(earlier?: T[], later?: T[]): T[] | undefined =>
  earlier && later ? [...earlier, ...later] : (earlier ?? later);

/** Done if both are. Where their notes differ, the later one wins. */
export const combine = <Status extends WithFindings, Step>(
  earlier: Progress<Status, Step>,
  later: Progress<Status, Step>,
): Progress<Status, Step> => ({
  isDone: earlier.isDone && later.isDone,
  notes: earlier.notes ? { ...earlier.notes, ...later.notes } : later.notes,
  blockers: join(earlier.blockers, later.blockers),
  warnings: join(earlier.warnings, later.warnings),
  steps: join(earlier.steps, later.steps),
  checks: join(earlier.checks, later.checks),
  claim: join(earlier.claim, later.claim),
  wakeAt: Math.min(earlier.wakeAt ?? Infinity, later.wakeAt ?? Infinity),
});

export const withNotes = <Snapshot extends WithStatus>(
  snapshot: Snapshot,
  notes?: Partial<Snapshot['status']>,
): Snapshot => (notes ? { ...snapshot, status: { ...snapshot.status, ...notes } } : snapshot);

/** The first wait that is not done ends the pass. */
export const inOrder =
  <Snapshot extends WithStatus, Step>(...waits: Wait<Snapshot, Step>[]): Wait<Snapshot, Step> =>
  (snapshot) =>
    waits.reduce<Progress<Snapshot['status'], Step>>(
      (sum, wait) => (sum.isDone ? combine(sum, wait(withNotes(snapshot, sum.notes))) : sum),
      DONE,
    );

/** Every wait runs, so that the status shows all that is in the way. A preview runs a request's waits like this. */
export const together =
  <Snapshot extends WithStatus, Step>(...waits: Wait<Snapshot, Step>[]): Wait<Snapshot, Step> =>
  (snapshot) =>
    waits.reduce<Progress<Snapshot['status'], Step>>(
      (sum, wait) => combine(sum, wait(withNotes(snapshot, sum.notes))),
      DONE,
    );

/** In order, and each wait only while the condition holds. */
export const during = <Snapshot extends WithStatus, Step>(
  condition: (snapshot: Snapshot) => boolean,
  ...waits: Wait<Snapshot, Step>[]
): Wait<Snapshot, Step> =>
  inOrder(...waits.map((wait) => (snapshot: Snapshot) => (condition(snapshot) ? wait(snapshot) : DONE)));

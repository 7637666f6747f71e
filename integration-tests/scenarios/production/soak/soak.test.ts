import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Pools } from '../../pools/support';
import { useLab } from '../../support';
import { observe, type Sightings } from './observer';
import { addPools } from './pools';
import { expectPromisesKept } from './promises';
import { clearRecords, comeToRest } from './rest';
import { allWorkers, describeRound, play, type Round, roundsOf, TENANTS } from './round';
import { addServices, CARES, fillTenant, NOTICE, relieveTenant } from './services';
import { deleteStrayNode } from './strays';

const SEED = process.env.SOAK_SEED ?? 'guest-drain';
const OPERATIONS = Number(process.env.SOAK_OPERATIONS ?? 6);
const FIRST_ROUND = Number(process.env.SOAK_ROUND ?? 1);
/** scripts/soak.ts sets these two: a built checkout of the release to upgrade from, and a folder for the results. */
const RELEASE = FIRST_ROUND === 1 ? process.env.SOAK_RELEASE : undefined;
const RESULTS = process.env.SOAK_DIR;
const MAX_FAILURES = 10;

const lab = useLab();
const nodesOf = (tenant: string) => new Pools(lab).nodeNames(tenant);

async function prepare({ maxUnavailable, care, givesNotice }: Round) {
  // Under the default policy a safe migration passes undrained, which the witness would count against us.
  const policy = { maxUnavailable, drainBeforeMigration: 'Always', ...(givesNotice && { notice: NOTICE }) } as const;
  await Promise.all([
    ...TENANTS.map((tenant) => lab.setPolicy(tenant, { ...policy, ...CARES[care](tenant) })),
    care === 'full' && fillTenant(lab),
  ]);
}

async function playToRest(round: Round, seen: Sightings) {
  const workers = await allWorkers(lab);
  const homes = new Map(await Promise.all(workers.map(async (worker) => [worker.name, await worker.host()] as const)));
  const ledgerStart = lab.ledger().length;
  const crashed = new Set<string>();
  await play(round, { crashed, upgrades: round.number === 1 && !!RELEASE, note: (text) => seen.diary.note(text) });
  await comeToRest(lab);

  const forced = round.vms.filter(({ trigger }) => trigger === 'force').map(({ worker }) => worker.name);
  const remaining = (await Promise.all(TENANTS.map(nodesOf))).flat();
  const isForcedOrCrashed = (vm: string) => crashed.has(vm) || forced.includes(vm);
  return { round, seen, ledger: lab.ledger().slice(ledgerStart), homes, remaining, crashed, isForcedOrCrashed };
}

async function keepEvidence({ number }: Round, { diary }: Sightings, error: unknown) {
  const logs = Object.entries(lab.logs()).map(([name, text]) => `--- All of ${name}\n${text}`);
  const parts = [String(error), `--- Diary\n${diary.lines.join('\n')}`, await lab.dump(), ...logs];
  writeFileSync(join(RESULTS!, `${SEED}-round-${number}.txt`), parts.join('\n'));
}

function tally(
  round: Round,
  { startedAt, surges, spares, postponements, blockedByStrays, failedMachines }: Sightings,
  result: object,
) {
  const line = {
    round: round.number,
    seconds: Math.round((Date.now() - startedAt) / 1000),
    surges: surges.size,
    spares: spares.size,
    postponements: postponements.size,
    blockedByStrays: blockedByStrays.size,
    failedMachines: failedMachines.size,
    ...result,
    plan: describeRound(round),
  };
  if (RESULTS) appendFileSync(join(RESULTS, `${SEED}.jsonl`), `${JSON.stringify(line)}\n`);
}

it(
  `keeps its promises through ${OPERATIONS} or more random operations (seed ${SEED})`,
  { timeout: 600_000 + OPERATIONS * 60_000 },
  async () => {
    if (RELEASE) await lab.install({ active: false }).then(() => lab.install({ release: RELEASE }));
    await addPools(lab);
    const beginSightings = await observe(lab, (name) => deleteStrayNode(lab, name));
    const nextRound = roundsOf(SEED, lab);
    for (let number = 1; number < FIRST_ROUND; number++) nextRound([]);
    const failures: string[] = [];
    let hasServices = false;

    for (let done = 0; done < OPERATIONS && failures.length < MAX_FAILURES;) {
      const round = nextRound(await allWorkers(lab));
      console.log(`Round ${round.number}, after ${done} operations: ${describeRound(round)}`);
      if (round.number > 1) hasServices ||= !!(await addServices(lab));
      await prepare(round);
      const counted = await Promise.all(TENANTS.map(async (tenant) => [tenant, await nodesOf(tenant)]));
      const seen = beginSightings(Object.fromEntries(counted));
      let isAtRest = false;
      try {
        const played = await playToRest(round, seen);
        isAtRest = true;
        const excuses = await expectPromisesKept(played, lab);
        // An operation is a guest's maintenance that left its queue, or a change to a pool.
        const operations = seen.operations.size + 1;
        done += operations;
        tally(round, seen, { operations, moves: played.ledger.length, excuses });
      } catch (error) {
        if (!RESULTS) throw error;
        failures.push(`Round ${round.number}: ${error}`);
        tally(round, seen, { failure: String(error) });
        await keepEvidence(round, seen, error);
      }

      if (isAtRest) await Promise.all([clearRecords(lab), round.care === 'full' && relieveTenant(lab)]);
      else await lab.reset({ plain: false, unprotected: false }).then(() => addPools(lab));
      hasServices &&= isAtRest;
    }
    expect(failures).toEqual([]);
  },
);

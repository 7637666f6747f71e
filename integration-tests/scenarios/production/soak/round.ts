import { setTimeout } from 'node:timers/promises';
import type { Lab, Worker } from '../../support';
import { Dice } from './dice';
import { FAULTS, LAGS, upgrade } from './faults';
import { HELD_MOVES, MIXED_TENANT, POOL_TRIGGERS, poolWorkers } from './pools';
import { ROLLOUTS } from './rollouts';
import { CARES, postpone } from './services';
import { allOf, HOST_TRIGGERS, REQUEST_TRIGGERS, VM_TRIGGERS } from './triggers';

export const TENANTS = ['tenant-a', 'tenant-b', MIXED_TENANT];
const HOSTS = ['host-1', 'host-2', 'host-3'];
const WORKERS = ['a1', 'a2', 'a3', 'b1', 'b2', 'b3'] as const;

const FIRST_RELEASE = { host: HOST_TRIGGERS, pool: POOL_TRIGGERS, fault: FAULTS };
const TODAY = {
  host: { ...HOST_TRIGGERS, ...ROLLOUTS },
  pool: { ...POOL_TRIGGERS, ...HELD_MOVES },
  fault: { ...FAULTS, ...LAGS },
};

export const allWorkers = async (lab: Lab) => [...WORKERS.map((id) => lab.worker(id)), ...(await poolWorkers(lab))];

/**
 * The seed fixes what is done, to what and when. How that interleaves with the cluster is up to the machine. The first
 * round asks only for what the first release can do, so that it can begin under that.
 */
export function roundsOf(seed: string, lab: Lab) {
  const dice = new Dice(seed);
  const decksOf = ({ host, pool, fault }: typeof FIRST_RELEASE) => ({
    host: dice.deck(host as typeof TODAY.host),
    pool: dice.deck(pool as typeof TODAY.pool),
    fault: dice.deck(fault as typeof TODAY.fault),
  });
  const [first, later] = [decksOf(FIRST_RELEASE), decksOf(TODAY)];
  const [dealVM, dealRequest, dealCare] = [dice.deck(VM_TRIGGERS), dice.deck(REQUEST_TRIGGERS), dice.deck(CARES)];
  let number = 0;

  return (workers: Worker[]) => {
    const isLater = ++number > 1;
    const deal = isLater ? later : first;
    const turn = (id: string) => ({
      lab,
      name: `soak-${number}-${id}`,
      afterMs: dice.below(4000),
      pauseMs: dice.below(6000),
      keepsRecord: isLater && dice.below(2) > 0,
    });
    const host = dice.below(3) > 0 ? { trigger: deal.host(), host: dice.pick(HOSTS), ...turn('host') } : undefined;
    const pool = { trigger: deal.pool(), ...turn('pool') };
    const native = WORKERS.filter(() => !host || dice.below(3) > 0).map((id) => ({
      trigger: dealVM(),
      worker: lab.worker(id),
      ...turn(id),
    }));
    // Thrown for even if the pool is empty, so that its size never changes the throws that follow.
    const inPool = workers.filter(({ tenant }) => tenant === MIXED_TENANT);
    const mixed = [0, 1].map((index) => ({
      trigger: pool.trigger === 'scaleServers' ? dealVM() : dealRequest(),
      worker: inPool[index],
      ...turn(`pool-vm-${index}`),
    }));
    const maxUnavailable = 1 + dice.below(2);
    const faults = ['first', 'second'].map((id) => ({
      fault: deal.fault(),
      tenant: dice.pick(TENANTS),
      host: dice.pick(HOSTS),
      ...turn(id),
    }));
    const givesNotice = isLater && dice.below(3) === 0;
    return {
      number,
      maxUnavailable,
      care: isLater ? dealCare() : 'none',
      givesNotice,
      postponed: WORKERS.filter(() => givesNotice && dice.below(2) > 0).map((id) => ({
        worker: lab.worker(id),
        pauseMs: dice.below(6000),
      })),
      host,
      pool,
      vms: [...native, ...mixed.filter(({ worker }) => worker)],
      faults,
    };
  };
}

export type Round = ReturnType<ReturnType<typeof roundsOf>>;

const ending = ({ keepsRecord }: { keepsRecord: boolean }) => (keepsRecord ? ' (ended)' : '');

export const describeRound = ({ maxUnavailable, care, givesNotice, postponed, host, pool, vms, faults }: Round) =>
  [
    `budget ${maxUnavailable}`,
    `care ${care}`,
    ...(givesNotice ? ['notice'] : []),
    ...postponed.map(({ worker }) => `postpone ${worker.name}`),
    ...(host ? [`${host.trigger} ${host.host}${ending(host)}`] : []),
    pool.trigger + ending(pool),
    ...vms.map((turn) => `${turn.trigger} ${turn.worker.name}${ending(turn)}`),
    ...faults.map(({ fault }) => fault),
  ].join(', ');

interface Stage {
  /** Gets the VMs that went down through no fault of ours. */
  crashed: Set<string>;
  upgrades: boolean;
  note(text: string): void;
}

export async function play({ host, pool, vms, faults, postponed }: Round, { crashed, upgrades, note }: Stage) {
  // The host closes first, so that no VM moves onto it and has to leave again.
  const finishHost = host && (await TODAY.host[host.trigger](host.host, host));
  async function strike() {
    if (upgrades) await upgrade(pool.lab).then(() => note('upgraded'));
    for (const blow of faults) {
      await setTimeout(blow.afterMs);
      note(`${blow.fault} begins, with ${blow.tenant} and ${blow.host}`);
      await TODAY.fault[blow.fault]({ ...blow, crashed });
      note(`${blow.fault} is over`);
    }
  }
  let isOver = false;
  await allOf([
    allOf([
      finishHost?.(),
      setTimeout(pool.afterMs).then(() => TODAY.pool[pool.trigger](pool)),
      ...vms.map((turn) => setTimeout(turn.afterMs).then(() => VM_TRIGGERS[turn.trigger](turn.worker, turn))),
      strike(),
    ]).finally(() => (isOver = true)),
    ...postponed.map(({ worker, pauseMs }) => postpone(worker, pauseMs, () => isOver)),
  ]);
}

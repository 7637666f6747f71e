import { setTimeout } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { Migrations } from '../../../../src/api/upstream/kubevirt';
import { GuestMaintenances, HostMaintenances } from '../../../../src/api/ours/maintenance';
import { hasCondition, isDeleting } from '../../../../src/api/object';
import { FINAL_PHASES } from '../../../../src/api/ours/reasons';
import { until } from '../../../lab/wait';
import { Pools } from '../../pools/support';
import { useLab, type Worker } from '../../support';
import { Dice } from './dice';
import { FAULTS } from './faults';
import { observe } from './observer';
import { addPools, MIXED_TENANT, POOL_TRIGGERS, poolUnrest, poolWorkers } from './pools';
import { HOST_TRIGGERS, MUST_MOVE, persist, REQUEST_TRIGGERS, VM_TRIGGERS } from './triggers';

const SEED = process.env.SOAK_SEED ?? 'guest-drain';
const OPERATIONS = Number(process.env.SOAK_OPERATIONS ?? 6);
const TENANTS = ['tenant-a', 'tenant-b', MIXED_TENANT];
const HOSTS = ['host-1', 'host-2', 'host-3'];
const WORKERS = ['a1', 'a2', 'a3', 'b1', 'b2', 'b3'] as const;

const lab = useLab();
const dice = new Dice(SEED);
const deal = {
  host: dice.deck(HOST_TRIGGERS),
  vm: dice.deck(VM_TRIGGERS),
  request: dice.deck(REQUEST_TRIGGERS),
  pool: dice.deck(POOL_TRIGGERS),
  fault: dice.deck(FAULTS),
};
const allWorkers = async () => [...WORKERS.map((id) => lab.worker(id)), ...(await poolWorkers(lab))];

/** The seed fixes what is done, to what and when. How that interleaves with the cluster is up to the machine. */
function planRound(round: number, workers: Worker[]) {
  const timing = (id: string) => ({
    name: `soak-${round}-${id}`,
    afterMs: dice.below(4000),
    pauseMs: dice.below(6000),
  });
  const host = dice.below(3) > 0 ? { trigger: deal.host(), host: dice.pick(HOSTS), ...timing('host') } : undefined;
  const pool = { trigger: deal.pool(), ...timing('pool') };
  const native = WORKERS.filter(() => !host || dice.below(3) > 0).map((id) => ({
    trigger: deal.vm(),
    worker: lab.worker(id),
    ...timing(id),
  }));
  // Thrown for even if the pool is empty, so that its size never changes the throws that follow.
  const inPool = workers.filter(({ tenant }) => tenant === MIXED_TENANT);
  const mixed = [0, 1].map((index) => ({
    trigger: pool.trigger === 'scaleServers' ? deal.vm() : deal.request(),
    worker: inPool[index],
    ...timing(`pool-vm-${index}`),
  }));
  return {
    maxUnavailable: 1 + dice.below(2),
    host,
    pool,
    vms: [...native, ...mixed.filter(({ worker }) => worker)],
    faults: ['first', 'second'].map((id) => ({
      fault: deal.fault(),
      tenant: dice.pick(TENANTS),
      host: dice.pick(HOSTS),
      ...timing(id),
    })),
  };
}

type Round = ReturnType<typeof planRound>;

const describeRound = ({ maxUnavailable, host, pool, vms, faults }: Round) =>
  [
    `budget ${maxUnavailable}`,
    ...(host ? [`${host.trigger} ${host.host}`] : []),
    pool.trigger,
    ...vms.map(({ trigger, worker }) => `${trigger} ${worker.name}`),
    ...faults.map(({ fault }) => fault),
  ].join(', ');

async function play({ host, pool, vms, faults }: Round, crashed: Set<string>) {
  // The host closes first, so that no VM moves onto it and has to leave again.
  const finishHost = host && (await HOST_TRIGGERS[host.trigger](host.host, { ...host, lab }));
  const strike = async () => {
    for (const blow of faults) await setTimeout(blow.afterMs).then(() => FAULTS[blow.fault]({ ...blow, lab, crashed }));
  };
  await Promise.all([
    finishHost?.(),
    setTimeout(pool.afterMs).then(() => POOL_TRIGGERS[pool.trigger]({ ...pool, lab })),
    ...vms.map((turn) => setTimeout(turn.afterMs).then(() => VM_TRIGGERS[turn.trigger](turn.worker, { ...turn, lab }))),
    strike(),
  ]);
}

async function unrest() {
  const { management } = lab;
  const restless = async (worker: Worker) => {
    const [vm, vmi, node] = await Promise.all([worker.vm(), worker.vmi(), worker.node()]);
    const isUp = hasCondition(vmi, 'Ready') && !isDeleting(vmi) && hasCondition(node, 'Ready');
    return isUp && vm.spec.runStrategy === 'Always' && !vm.status?.stateChangeRequests?.length ? [] : worker.name;
  };
  const open = [...(await management.list(Migrations)), ...(await management.list(GuestMaintenances))].filter(
    ({ status }) => !FINAL_PHASES.some((phase) => phase === status?.phase),
  );
  const busy = [...open, ...(await management.list(HostMaintenances))].map(({ metadata }) => metadata.name);
  if (busy.length > 0) return busy;
  return [...(await poolUnrest(lab)), ...(await Promise.all((await allWorkers()).map(restless))).flat()];
}

/** Nothing is stuck, and nothing is left behind. */
async function comeToRest() {
  let restless: string[] = [];
  const isAtRest = async () => (restless = await unrest().catch((error) => [String(error)])).length === 0;
  await until(() => `these to settle: ${restless.join(', ')}`, isAtRest, { timeoutMs: 300_000, intervalMs: 500 });
}

it(
  `keeps its promises through ${OPERATIONS} or more random operations (seed ${SEED})`,
  { timeout: 600_000 + OPERATIONS * 60_000 },
  async () => {
    const pools = new Pools(lab);
    await addPools(lab);
    const seen = await observe(lab, TENANTS);

    for (let number = 1; seen.operations.size < OPERATIONS; number++) {
      const workers = await allWorkers();
      const round = planRound(number, workers);
      const { maxUnavailable } = round;
      console.log(`Round ${number}, after ${seen.operations.size} operations: ${describeRound(round)}`);
      // Under the default policy a safe migration passes undrained, which the witness would count against us.
      for (const tenant of TENANTS) await lab.setPolicy(tenant, { maxUnavailable, drainBeforeMigration: 'Always' });
      const homes = await Promise.all(workers.map((worker) => worker.host()));
      const ledgerStart = lab.ledger().length;
      const crashed = new Set<string>();
      for (const tenant of TENANTS) seen.counted[tenant] = await pools.nodeNames(tenant);
      seen.outTogether.length = 0;

      await play(round, crashed);
      await comeToRest();

      seen.operations.add(round.pool.name);
      const remaining = (await Promise.all(TENANTS.map((tenant) => pools.nodeNames(tenant)))).flat();
      // Cluster API scales a pool down without asking any budget of ours.
      const isScaledAway = (node: string) => round.pool.trigger.startsWith('scale') && !remaining.includes(node);
      const forced = round.vms.filter(({ trigger }) => trigger === 'force').map(({ worker }) => worker.name);
      const isExcused = (vm: string) => crashed.has(vm) || forced.includes(vm);
      const ledger = lab.ledger().slice(ledgerStart);
      expect(
        ledger.filter(({ vm, disrupted }) => disrupted.length > 0 && !isExcused(vm)),
        'disrupted',
      ).toEqual([]);
      expect(
        seen.outTogether.filter(
          (out) => out.filter((vm) => !isExcused(vm) && !isScaledAway(vm)).length > maxUnavailable,
        ),
        'over budget',
      ).toEqual([]);

      for (const [index, { name }] of workers.entries()) {
        const own = round.vms.find(({ worker }) => worker.name === name)?.trigger;
        const ofHost = round.host?.host === homes[index] ? round.host?.trigger : undefined;
        const moves = ledger.filter(({ vm }) => vm === name).length;
        const causes = [own, ofHost, crashed.has(name), !remaining.includes(name)].filter(Boolean).length;
        expect(moves, `moves of ${name}`).toBeLessThanOrEqual(causes);

        const mustMove = MUST_MOVE.includes(own ?? '') || (ofHost && ofHost !== 'cancelledHostMaintenance');
        // A crash can fail a migration, and one cause can displace another.
        const isAlone = causes === 1 && round.faults.every(({ fault }) => !fault.startsWith('crash'));
        if (mustMove && isAlone) expect(moves, `moves of ${name}`).toBe(1);
      }
      await persist('the records to be cleared', () => clearRecords());
    }
    console.log(`${seen.operations.size} operations, ${lab.ledger().length} VMs stopped or migrated.`);
  },
);

/** So that a failure reports its own round only. */
async function clearRecords() {
  for (const { metadata } of await lab.management.list(GuestMaintenances)) {
    await lab.management.delete(GuestMaintenances, { namespace: metadata.namespace, name: metadata.name });
  }
  return true;
}

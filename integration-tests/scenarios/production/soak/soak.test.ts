import { setTimeout } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { Nodes } from '../../../../src/api/kubernetes';
import { Migrations } from '../../../../src/api/kubevirt';
import { GuestMaintenances, HostMaintenances } from '../../../../src/api/maintenance';
import { hasCondition, isDeleting } from '../../../../src/api/object';
import { FINAL_PHASES } from '../../../../src/api/reasons';
import { Cache } from '../../../../src/kube/cache';
import { until } from '../../../lab/wait';
import { useLab, type Worker } from '../../support';
import { Dice } from './dice';
import { FAULTS } from './faults';
import { HOST_TRIGGERS, MUST_MOVE, persist, VM_TRIGGERS } from './triggers';

const SEED = process.env.SOAK_SEED ?? 'guest-drain';
const OPERATIONS = Number(process.env.SOAK_OPERATIONS ?? 6);
const TENANTS = ['tenant-a', 'tenant-b'];
const HOSTS = ['host-1', 'host-2', 'host-3'];
const WORKERS = ['a1', 'a2', 'a3', 'b1', 'b2', 'b3'] as const;

const lab = useLab();
const dice = new Dice(SEED);
const deal = { host: dice.deck(HOST_TRIGGERS), vm: dice.deck(VM_TRIGGERS), fault: dice.deck(FAULTS) };

/** The seed fixes what is done, to what and when. How that interleaves with the cluster is up to the machine. */
function planRound(round: number) {
  const timing = (id: string) => ({
    name: `soak-${round}-${id}`,
    afterMs: dice.below(4000),
    pauseMs: dice.below(6000),
  });
  const host = dice.below(3) > 0 ? { trigger: deal.host(), host: dice.pick(HOSTS), ...timing('host') } : undefined;
  return {
    maxUnavailable: 1 + dice.below(2),
    host,
    vms: WORKERS.filter(() => !host || dice.below(3) > 0).map((id) => ({ trigger: deal.vm(), id, ...timing(id) })),
    faults: ['first', 'second'].map((id) => ({
      fault: deal.fault(),
      tenant: dice.pick(TENANTS),
      host: dice.pick(HOSTS),
      ...timing(id),
    })),
  };
}

type Round = ReturnType<typeof planRound>;

const describeRound = ({ maxUnavailable, host, vms, faults }: Round) =>
  [
    `budget ${maxUnavailable}`,
    ...(host ? [`${host.trigger} ${host.host}`] : []),
    ...vms.map(({ trigger, id }) => `${trigger} ${id}`),
    ...faults.map(({ fault }) => fault),
  ].join(', ');

/** Watches the clusters for itself: the operations that began, and which guests were out at the same moment. */
async function observe(workers: Worker[]) {
  const watching = new AbortController();
  onTestFinished(() => watching.abort());
  const seen = { operations: new Set<string>(), outTogether: [] as string[][] };

  const records = new Cache(lab.management, GuestMaintenances);
  records.onChange(({ metadata, status }) => status?.phaseTimes?.Draining && seen.operations.add(metadata.uid));
  await records.start(watching.signal);
  for (const tenant of TENANTS) {
    const nodes = new Cache(lab.guest(tenant), Nodes);
    await nodes.start(watching.signal);
    const names = workers.filter((worker) => worker.tenant === tenant).map(({ name }) => name);
    const isOut = (name: string) =>
      !hasCondition(nodes.get({ name }), 'Ready') || nodes.get({ name })?.spec?.unschedulable;
    // A cache that is catching up mixes old and new.
    nodes.onChange(() => nodes.healthy && seen.outTogether.push(names.filter(isOut)));
  }
  return seen;
}

async function play({ host, vms, faults }: Round, crashed: Set<string>) {
  // The host closes first, so that no VM moves onto it and has to leave again.
  const finishHost = host && (await HOST_TRIGGERS[host.trigger](host.host, { ...host, lab }));
  const strike = async () => {
    for (const blow of faults) await setTimeout(blow.afterMs).then(() => FAULTS[blow.fault]({ ...blow, lab, crashed }));
  };
  await Promise.all([
    finishHost?.(),
    ...vms.map((turn) =>
      setTimeout(turn.afterMs).then(() => VM_TRIGGERS[turn.trigger](lab.worker(turn.id), { ...turn, lab })),
    ),
    strike(),
  ]);
}

async function unrest(workers: Worker[]) {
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
  return [...(await Promise.all(workers.map(restless))).flat(), ...(await lab.leftovers())];
}

/** Nothing is stuck, and nothing is left behind. */
async function comeToRest(workers: Worker[]) {
  let restless: string[] = [];
  const isAtRest = async () => (restless = await unrest(workers).catch((error) => [String(error)])).length === 0;
  await until(() => `these to settle: ${restless.join(', ')}`, isAtRest, { timeoutMs: 300_000, intervalMs: 500 });
}

it(
  `keeps its promises through ${OPERATIONS} or more random operations (seed ${SEED})`,
  { timeout: 600_000 + OPERATIONS * 60_000 },
  async () => {
    const workers = WORKERS.map((id) => lab.worker(id));
    const seen = await observe(workers);

    for (let number = 1; seen.operations.size < OPERATIONS; number++) {
      const round = planRound(number);
      const { maxUnavailable } = round;
      console.log(`Round ${number}, after ${seen.operations.size} operations: ${describeRound(round)}`);
      // Under the default policy a safe migration passes undrained, which the witness would count against us.
      for (const tenant of TENANTS) await lab.setPolicy(tenant, { maxUnavailable, drainBeforeMigration: 'Always' });
      const homes = await Promise.all(workers.map((worker) => worker.host()));
      const ledgerStart = lab.ledger().length;
      const crashed = new Set<string>();
      seen.outTogether.length = 0;

      await play(round, crashed);
      await comeToRest(workers);

      const forced = round.vms.filter(({ trigger }) => trigger === 'force').map(({ id }) => `worker-${id}`);
      const isExcused = (vm: string) => crashed.has(vm) || forced.includes(vm);
      const ledger = lab.ledger().slice(ledgerStart);
      expect(
        ledger.filter(({ vm, disrupted }) => disrupted.length > 0 && !isExcused(vm)),
        'disrupted',
      ).toEqual([]);
      expect(
        seen.outTogether.filter((out) => out.filter((vm) => !isExcused(vm)).length > maxUnavailable),
        'over budget',
      ).toEqual([]);

      for (const [index, { name }] of workers.entries()) {
        const own = round.vms.find(({ id }) => id === WORKERS[index])?.trigger;
        const ofHost = round.host?.host === homes[index] ? round.host?.trigger : undefined;
        const moves = ledger.filter(({ vm }) => vm === name).length;
        const causes = [own, ofHost, crashed.has(name)].filter(Boolean).length;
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

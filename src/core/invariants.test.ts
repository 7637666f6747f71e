import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hasCondition, isDeleting } from '../api/object';
import { ACTIONS } from '../api/ours/reasons';
import { ruleInstanceDeletion, rulePodRemoval } from './gates/rulings';
import { operationMoving } from './gates/operations';
import { holdsSlot } from './requests/records';
import { Model } from './testing/model';
import { NAMESPACE, update, WORKERS } from './testing/simulation';
import { meta, pod } from './testing/objects';
import { isRunning } from './objects/vms';

const worker = fc.constantFrom(...WORKERS);
const host = fc.constantFrom('host-1', 'host-2');

const KINDS = [
  'nodes',
  'pods',
  'poddisruptionbudgets',
  'virtualmachines',
  'virtualmachineinstances',
  'virtualmachineinstancemigrations',
];

const event = fc.oneof(
  { weight: 10, arbitrary: fc.constant({ is: 'pass' } as const) },
  { weight: 8, arbitrary: fc.record({ is: fc.constant('catchUp'), kinds: fc.subarray(KINDS) }) },
  { weight: 6, arbitrary: fc.constant({ is: 'tick' } as const) },
  { weight: 1, arbitrary: fc.record({ is: fc.constant('force'), worker }) },
  { weight: 2, arbitrary: fc.record({ is: fc.constant('crash'), steps: fc.nat(2) }) },
  { weight: 2, arbitrary: fc.record({ is: fc.constant('request'), worker, action: fc.constantFrom(...ACTIONS) }) },
  fc.record({
    is: fc.constantFrom(
      'cancel',
      'end',
      'evict',
      'stop',
      'restart',
      'uncordonGuest',
      'schedule',
      'migrationBegins',
      'migrationFails',
    ),
    worker,
  }),
  {
    weight: 2,
    arbitrary: fc.record({
      is: fc.constantFrom('drainHost', 'uncordonHost', 'maintainHost', 'endHost', 'deleteHost'),
      host,
    }),
  },
  fc.record({ is: fc.constantFrom('reachable', 'migrationsFail'), value: fc.boolean() }),
);

const setting = fc.record({
  network: fc.constantFrom('Calico', 'OVNKubernetes'),
  evictionStrategy: fc.constantFrom('None', 'LiveMigrate', 'LiveMigrateIfPossible', 'External'),
  runStrategy: fc.constantFrom('Always', 'Manual'),
  policy: fc.record({
    maxUnavailable: fc.constantFrom(1, 2),
    notice: fc.record({ lead: fc.constantFrom('0s', '2s') }),
  }),
  // 3 never opens.
  minAvailable: fc.constantFrom(undefined, 1, 2, 3),
  lags: fc.boolean(),
});

type Event = typeof event extends fc.Arbitrary<infer T> ? T : never;

function apply(model: Model, event: Event, stopped: Set<string>) {
  const { management, tenant } = model;
  const name = 'worker' in event ? event.worker : '';
  const [vmi, guest] = [model.vmi(name), model.guest(name)];
  const own = model.active().find(({ spec }) => spec.virtualMachineName === name);
  const request = 'host' in event ? management.hostMaintenances.get({ name: event.host }) : undefined;
  // A gate may run on a replica whose caches are ahead of the leader's.
  const atTheGate = () => ({ ...model.snapshot, management });
  const evict = (vm: string) =>
    model.start(rulePodRemoval({ pod: model.launcher(vm), by: 'Eviction', user: 'u' }, atTheGate()).start);
  const askKubeVirt = (patch: object) => {
    update(management.vms, model.vm(name), patch);
    model.start(ruleInstanceDeletion(vmi, 'virt-controller', atTheGate()).start);
  };

  switch (event.is) {
    case 'pass':
      return model.pass();
    case 'crash':
      return model.pass(event.steps);
    case 'tick':
      return model.tick();
    case 'request':
      return model.request(`asked-${management.guestMaintenances.size}`, {
        virtualMachineName: name,
        action: event.action,
      });
    case 'cancel':
      return own && model.cancel(own);
    case 'end':
      return own && update(management.guestMaintenances, own, { spec: { ended: true } });
    case 'catchUp':
      return model.catchUp(...event.kinds);
    case 'maintainHost':
      return (!request || request.status?.phase === 'Ended') && model.maintainHost(event.host);
    case 'endHost':
      return request && update(management.hostMaintenances, request, { spec: { ended: true } });
    case 'deleteHost':
      return request && model.endHost(event.host);
    case 'force':
      return own && update(management.guestMaintenances, own, { spec: { force: { reason: 'now' } } });
    case 'evict':
      return evict(name);
    case 'stop':
      if (!vmi) return;
      stopped.add(name);
      return askKubeVirt({ spec: { runStrategy: 'Halted' } });
    case 'restart':
      if (!vmi || stopped.has(name)) return;
      return askKubeVirt({ status: { stateChangeRequests: [{ action: 'Stop' }, { action: 'Start' }] } });
    case 'uncordonGuest':
      // Between the last look and a migration's start nothing can be done about it, so that moment is left out.
      return guest && own?.status?.phase !== 'Moving' && update(tenant.nodes, guest, { spec: { unschedulable: null } });
    case 'schedule':
      return vmi && guest && !guest.spec?.unschedulable && tenant.pods.set(pod(`shop/extra-${tenant.pods.size}`, name));
    case 'migrationBegins':
      return management.migrations.set({
        metadata: meta(`${NAMESPACE}/theirs-${name}`),
        spec: { vmiName: name },
        status: { phase: 'Running' },
      });
    case 'migrationFails':
      return management.migrations.delete({ metadata: meta(`${NAMESPACE}/theirs-${name}`), spec: { vmiName: name } });
    case 'drainHost':
      update(management.nodes, management.nodes.get({ name: event.host })!, { spec: { unschedulable: true } });
      return management.vmisOn(event.host).forEach(({ metadata }) => evict(metadata.name));
    case 'uncordonHost':
      return update(management.nodes, management.nodes.get({ name: event.host })!, { spec: { unschedulable: null } });
    default:
      model[event.is] = event.value;
  }
}

/** KubeVirt retries a held deletion at any moment, so the gate must never be open over a workload. */
function expectGateShut(model: Model) {
  for (const vmi of model.management.vmis.list().filter(isRunning)) {
    const isOpen =
      ruleInstanceDeletion(vmi, 'virt-controller', { ...model.snapshot, management: model.management }).refusal ===
      undefined;
    if (isOpen && !operationMoving(vmi, model.management)?.status?.forced)
      expect(model.tenant.podsOn(vmi.metadata.name)).toEqual([]);
  }
}

const safeHosts = (model: Model) =>
  model.management.hostMaintenances
    .list()
    .flatMap((one) => (hasCondition(one, 'SafeToPowerOff') ? one.spec.nodeName : []));

const SEEDS = [0, 1, 2].map((offset) => fc.readConfigureGlobal().seed! + 1000 * offset);

test.each(SEEDS)(
  'whatever happens, in whatever order, the promise holds and everything is given back (seed %i)',
  (seed) => {
    const seen = new Set<string>();
    fc.assert(
      fc.property(setting, fc.array(event, { minLength: 40, maxLength: 200, size: 'max' }), (options, events) => {
        const model = new Model(options);
        const stopped = new Set<string>();

        for (const event of events) {
          const before = new Set(
            model
              .active()
              .filter(holdsSlot)
              .map(({ metadata }) => metadata.uid),
          );
          const wereSafe = safeHosts(model);
          apply(model, event, stopped);
          for (const name of safeHosts(model).filter((one) => !wereSafe.includes(one))) {
            seen.add('safe host');
            expect(model.management.vmisOn(name)).toEqual([]);
          }
          if (!model.ledger.some(({ by }) => by.spec.force) && model.tenant.nodes.size === WORKERS.length)
            expect(model.healthyDatabases()).toBeGreaterThanOrEqual(options.minAvailable ?? 0);
          expectGateShut(model);
          const holders = model.active().filter(holdsSlot);
          const tookSlot = holders.filter(({ metadata, spec }) => !before.has(metadata.uid) && !spec.force);
          const others = holders
            .filter(({ metadata }) => before.has(metadata.uid))
            .map(({ status }) => status?.guestNode);
          const newlyOut = tookSlot.map(({ status }) => status?.guestNode).filter((guest) => !others.includes(guest));
          const stillOut = holders.filter(({ metadata, spec }) => before.has(metadata.uid) || !spec.force);
          if (newlyOut.length > 0) {
            expect(new Set(stillOut.map(({ status }) => status?.guestNode)).size).toBeLessThanOrEqual(
              options.policy.maxUnavailable,
            );
          }
        }

        for (const worker of WORKERS) apply(model, { is: 'migrationFails', worker }, stopped);
        // Calm returns, and the administrator ends whatever is left.
        model.reachable = true;
        for (const { metadata } of model.management.hostMaintenances.list())
          apply(model, { is: 'endHost', host: metadata.name }, stopped);
        model.run(2);
        for (const host of model.management.nodes.list())
          update(model.management.nodes, host, { spec: { unschedulable: null } });
        model.run(15);
        model
          .active()
          .filter((one) => !isDeleting(one))
          .forEach((one) => model.cancel(one));
        model.run(25);

        expect(model.active().map(({ status }) => status?.message)).toEqual([]);
        expect(model.management.hostMaintenances.list().filter(({ status }) => status?.phase !== 'Ended')).toEqual([]);
        for (const { disrupted, by, event } of model.ledger) {
          seen.add(`${event} ${disrupted.length > 0 ? 'forced' : 'drained'}`);
          const needsNoDrain =
            event === 'migrated' && options.network === 'OVNKubernetes' && !by.status?.treatment?.drainFirst;
          if (disrupted.length > 0 && !needsNoDrain)
            expect([by.spec.force?.reason, by.status?.forced?.source]).toEqual(['now', 'Person']);
        }
        const movers = model.ledger.map(({ by }) => by.metadata.uid);
        expect(movers).toEqual([...new Set(movers)]);

        const { management, tenant } = model;
        // A VM that its owner has stopped stays exempt from auto-repair.
        const machines = management.machines.list().filter(({ status }) => !stopped.has(status!.nodeRef!.name!));
        for (const { metadata } of [
          ...tenant.nodes.list(),
          ...management.nodes.list(),
          ...machines,
          ...management.vmis.list(),
        ]) {
          expect(metadata.annotations ?? {}).toEqual({});
          expect(Object.keys(metadata.labels ?? {}).filter((key) => key !== 'kubernetes.io/hostname')).toEqual([]);
        }
        expect([...tenant.nodes.list(), ...management.nodes.list()].filter(({ spec }) => spec?.unschedulable)).toEqual(
          [],
        );
        for (const name of WORKERS) {
          expect(model.vm(name).spec.runStrategy).toBe(stopped.has(name) ? 'Halted' : options.runStrategy);
          if (!stopped.has(name)) expect(model.vmi(name)?.status?.phase).toBe('Running');
        }
      }),
      { seed, numRuns: Number(process.env.RUNS ?? 60) },
    );
    expect([...seen]).toEqual(
      expect.arrayContaining(['migrated drained', 'stopped drained', 'stopped forced', 'safe host']),
    );
  },
);

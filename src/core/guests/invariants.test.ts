import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isDeleting } from '../../api/object';
import { ACTIONS } from '../../api/ours/reasons';
import { ruleInstanceDeletion, rulePodRemoval } from '../gates/rulings';
import { operationMoving } from '../gates/operations';
import { holdsSlot } from '../requests/records';
import { Model, NAMESPACE, update, WORKERS } from '../testing/model';
import { meta, pod } from '../testing/objects';
import { isRunning } from '../objects/vms';

const worker = fc.constantFrom(...WORKERS);
const host = fc.constantFrom('host-1', 'host-2');

const event = fc.oneof(
  { weight: 10, arbitrary: fc.constant({ is: 'pass' } as const) },
  { weight: 6, arbitrary: fc.constant({ is: 'tick' } as const) },
  { weight: 2, arbitrary: fc.record({ is: fc.constant('crash'), steps: fc.nat(2) }) },
  { weight: 2, arbitrary: fc.record({ is: fc.constant('request'), worker, action: fc.constantFrom(...ACTIONS) }) },
  fc.record({
    is: fc.constantFrom(
      'cancel',
      'force',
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
  fc.record({ is: fc.constantFrom('drainHost', 'uncordonHost'), host }),
  fc.record({ is: fc.constantFrom('reachable', 'migrationsFail'), value: fc.boolean() }),
);

const setting = fc.record({
  network: fc.constantFrom('Calico', 'OVNKubernetes'),
  evictionStrategy: fc.constantFrom('None', 'LiveMigrate', 'LiveMigrateIfPossible', 'External'),
  runStrategy: fc.constantFrom('Always', 'Manual'),
  policy: fc.record({ maxUnavailable: fc.constantFrom(1, 2) }),
});

type Event = typeof event extends fc.Arbitrary<infer T> ? T : never;

function apply(model: Model, event: Event, stopped: Set<string>) {
  const { management, tenant } = model;
  const name = 'worker' in event ? event.worker : '';
  const [vmi, guest] = [model.vmi(name), model.guest(name)];
  const own = model.active().find(({ spec }) => spec.virtualMachineName === name);
  const evict = (vm: string) =>
    model.start(rulePodRemoval({ pod: model.launcher(vm), by: 'Eviction', user: 'u' }, model.snapshot).start);
  const askKubeVirt = (patch: object) => {
    update(management.vms, model.vm(name), patch);
    model.start(ruleInstanceDeletion(vmi, 'virt-controller', model.snapshot).start);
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
    const isOpen = ruleInstanceDeletion(vmi, 'virt-controller', model.snapshot).refusal === undefined;
    if (isOpen && !operationMoving(vmi, model.management)?.status?.forced)
      expect(model.tenant.podsOn(vmi.metadata.name)).toEqual([]);
  }
}

test('whatever happens, in whatever order, the promise holds and everything is given back', () => {
  const seen = new Set<string>();
  fc.assert(
    fc.property(setting, fc.array(event, { maxLength: 120, size: 'max' }), (options, events) => {
      const model = new Model(options);
      const stopped = new Set<string>();

      for (const event of events) {
        const before = new Set(
          model
            .active()
            .filter(holdsSlot)
            .map(({ metadata }) => metadata.uid),
        );
        apply(model, event, stopped);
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
      for (const host of model.management.nodes.list())
        update(model.management.nodes, host, { spec: { unschedulable: null } });
      model.run(15);
      model
        .active()
        .filter((one) => !isDeleting(one))
        .forEach((one) => model.cancel(one));
      model.run(25);

      expect(model.active().map(({ status }) => status?.message)).toEqual([]);
      for (const { disrupted, by, event } of model.ledger) {
        seen.add(`${event} ${disrupted.length > 0 ? 'forced' : 'drained'}`);
        if (disrupted.length > 0) expect([by.spec.force?.reason, by.status?.forced?.source]).toEqual(['now', 'Person']);
      }
      const movers = model.ledger.map(({ by }) => by.metadata.uid);
      expect(movers).toEqual([...new Set(movers)]);

      const { management, tenant } = model;
      // A VM that its owner has stopped stays exempt from auto-repair.
      const machines = management.machines.list().filter(({ status }) => !stopped.has(status!.nodeRef!.name!));
      for (const { metadata } of [...tenant.nodes.list(), ...machines, ...management.vmis.list()]) {
        expect(metadata.annotations ?? {}).toEqual({});
        expect(Object.keys(metadata.labels ?? {}).filter((key) => key !== 'kubernetes.io/hostname')).toEqual([]);
      }
      expect(tenant.nodes.list().filter(({ spec }) => spec?.unschedulable)).toEqual([]);
      for (const name of WORKERS) {
        expect(model.vm(name).spec.runStrategy).toBe(stopped.has(name) ? 'Halted' : options.runStrategy);
        if (!stopped.has(name)) expect(model.vmi(name)?.status?.phase).toBe('Running');
      }
    }),
    { numRuns: Number(process.env.RUNS ?? 150) },
  );
  expect([...seen].sort()).toEqual(['migrated drained', 'migrated forced', 'stopped drained', 'stopped forced']);
});

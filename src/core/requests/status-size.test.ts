import { describe, expect, it } from 'vitest';
import type { HostMaintenance } from '../../api/ours/maintenance';
import { planGuest } from '../guests/plan';
import { Model } from '../testing/model';
import { NAMESPACE } from '../testing/simulation';
import { budget, meta, ownedBy, pod } from '../testing/objects';

const KIB = 1024;
const sizeOf = (status: object) => JSON.stringify(status).length;
const named = (prefix: string, index: number) => `${prefix}-${index}-`.padEnd(63, 'x');

/** Each pod has a budget that will never open, data to lose and no other replica: as many findings as a pod can cause. */
function crowd(model: Model, guest: string, count: number) {
  for (let index = 0; index < count; index++) {
    const namespace = named(guest, index);
    const ownerReferences = ownedBy('ReplicaSet', 'app', meta('owner').uid);
    const spec = { volumes: [{ name: 'scratch', emptyDir: {} }] };
    model.tenant.pods.set(pod(`${namespace}/${named('pod', index)}`, guest, { ownerReferences, spec }));
    model.tenant.budgets.set(budget(`${namespace}/${named('budget', index)}`, { expected: 1, desired: 1 }));
  }
}

function addWorker(model: Model, name: string) {
  const { management, tenant } = model;
  const key = `${NAMESPACE}/${name}`;
  const machine = management.machines.list()[0]!;
  const vmi = { ...model.vmi('w1'), metadata: meta(key) };
  const ownerReferences = ownedBy('VirtualMachineInstance', name, vmi.metadata.uid);
  const providerID = `kubevirt://${name}`;
  management.machines.set({
    metadata: meta(key),
    spec: { ...machine.spec, providerID },
    status: { nodeRef: { name } },
  });
  management.vms.set({ ...model.vm('w1'), metadata: meta(key) });
  management.vmis.set(vmi);
  management.pods.set(pod(`${NAMESPACE}/virt-launcher-${name}`, 'host-1', { ownerReferences }));
  tenant.nodes.set({ ...model.guest('w1'), metadata: meta(name), spec: { providerID } });
  crowd(model, name, 3);
}

// etcd refuses an object of 1.5 MiB, and every change is sent to every watching console.
describe('status stays small', () => {
  it.each([true, false])('for a guest with 500 pods that cannot leave (dry run: %s)', (dryRun) => {
    const model = new Model();
    crowd(model, 'w1', 498);
    model.request('crowded', { virtualMachineName: 'w1', dryRun });

    model.pass(0);
    const refusal = { answer: 'Refused', message: 'no '.repeat(1000), at: model.now } as const;
    const attempts = new Map(model.tenant.pods.list().map(({ metadata }) => [metadata.uid, refusal]));
    const access = { state: 'Connected', cluster: model.tenant } as const;

    const { status } = planGuest(model.maintenance('crowded'), model.snapshot, { access, attempts });

    expect(status.pods?.total).toBe(500);
    expect(status.blockers?.length).toBeGreaterThan(0);
    expect(sizeOf(status)).toBeLessThan(32 * KIB);
  });

  it.each([
    [true, 384 * KIB],
    [false, 128 * KIB],
  ])('for a host with 200 VMs (dry run: %s)', (dryRun, limit) => {
    const model = new Model();
    for (let index = 1; index < 200; index++) addWorker(model, named('worker', index));
    const request: HostMaintenance = { metadata: meta('full'), spec: { nodeName: 'host-1', dryRun } };

    for (let pass = 0; pass < (dryRun ? 1 : 3); pass++) {
      model.management.hostMaintenances.set(request);
      const { status, steps } = model.planHost(request);
      request.status = status;
      for (const step of steps) if (step.do === 'StartOperations') step.operations.forEach((one) => model.start(one));
      if (pass === 1) model.passGuests();
    }

    expect(request.status?.guests?.filter(({ treatment }) => treatment)).toHaveLength(200);
    expect(sizeOf(request.status!)).toBeLessThan(limit);
  });
});

import { expect, it } from 'vitest';
import { keyOf, type KubeObject } from '../../../src/api/object';
import { HOLD_ANNOTATION, HOST_LABEL } from '../../../src/api/ours/labels';
import { GuestMaintenances, HostMaintenances, MaintenancePolicies } from '../../../src/api/ours/maintenance';
import { Machines } from '../../../src/api/upstream/hypershift';
import { type Node, Nodes } from '../../../src/api/upstream/kubernetes';
import { VirtualMachineInstances } from '../../../src/api/upstream/kubevirt';
import { type Captured, capturedAt, MOMENTS } from '../../../src/core/testing/captured';
import { useLab } from '../support';
import { allMaintenances, expectCleanRun } from '../support/maintenance';

const lab = useLab({ plain: true });

const identitiesOf = (object: KubeObject) => [object.metadata.uid, (object as Node).status?.nodeInfo?.bootID];

/** The moment as if it were now, and in this lab, whose objects have the same names but other UIDs and boot IDs. */
async function transplant(moment: string): Promise<Captured[]> {
  const captured = capturedAt(moment);
  const age = Date.now() - Date.parse(MOMENTS[moment]!);
  let text = JSON.stringify(captured).replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, (time) =>
    new Date(Date.parse(time) + age).toISOString(),
  );
  for (const { cluster, object } of captured) {
    const kind = [Nodes, Machines, VirtualMachineInstances].find(({ kind }) => kind === object.kind);
    const here = kind && (await lab.guest(cluster).find<KubeObject>(kind, object.metadata));
    if (!here) continue;
    for (const [index, old] of identitiesOf(object).entries())
      if (old) text = text.replaceAll(old, identitiesOf(here)[index]!);
  }
  return JSON.parse(text);
}

async function restore({ cluster, object: { kind, metadata, spec, status } }) {
  const { namespace, name, labels, annotations, finalizers } = metadata;
  const ours = [HostMaintenances, GuestMaintenances, MaintenancePolicies].find((one) => one.kind === kind);
  if (ours) {
    await lab.management.create(ours, { metadata: { namespace, name, labels, annotations, finalizers }, spec });
    await lab.management.patch(ours, metadata, { status }, 'status');
  } else if (annotations?.[HOLD_ANNOTATION]) {
    const hold = JSON.parse(annotations[HOLD_ANNOTATION]);
    const pick = (from, keys: string[]) => Object.fromEntries(keys.map((key) => [key, from[key]]));
    await lab.guest(cluster).patch(kind === Nodes.kind ? Nodes : Machines, metadata, {
      metadata: {
        labels: pick(labels, Object.keys(hold.labels)),
        annotations: pick(annotations, [HOLD_ANNOTATION, ...Object.keys(hold.annotations)]),
      },
      spec: { unschedulable: spec.unschedulable },
    });
  }
}

it('work that the first release left half done is finished, and its records stay whole', async () => {
  const { management } = lab;
  await lab.install({ active: false });
  for (const one of await transplant('draining')) await restore(one);
  const before = await allMaintenances(lab);
  const records = before.filter(({ status }) => status?.outcome);
  expect(await lab.leftovers()).not.toEqual([]);
  await lab.install({ active: true });

  await management.kubectl('wait', 'hm/firmware', '--for=condition=SafeToPowerOff', '--timeout=120s');
  for (const id of ['a1', 'a2', 'b1'] as const) await lab.worker(id).reaches('Succeeded');
  const held = await lab.worker('b2').reaches('Held');
  await management.patch(GuestMaintenances, held.metadata, { spec: { ended: true } });
  await management.patch(HostMaintenances, { name: 'firmware' }, { spec: { ended: true } });
  await expectCleanRun(lab, ['worker-a1 stopped', 'worker-a2 stopped', 'worker-b1 migrated']);

  const after = new Map((await allMaintenances(lab)).map((one) => [keyOf(one.metadata), one]));
  expect([...after.keys()]).toEqual(before.map(({ metadata }) => keyOf(metadata)));
  expect(records.map(({ status }) => status?.phase)).toEqual(
    expect.arrayContaining(['Succeeded', 'Cancelled', 'Failed']),
  );
  for (const { metadata, status } of records) {
    const { status: kept, metadata: marked } = after.get(keyOf(metadata))!;
    expect([kept, marked.labels?.[HOST_LABEL]]).toEqual([status, status?.fromHost]);
  }
});

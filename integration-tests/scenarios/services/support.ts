import { conditionOf, type KubeObject } from '../../../src/api/object';
import { DRAIN_CONDITION, SURGED_LABEL } from '../../../src/api/ours/labels';
import { Pods } from '../../../src/api/upstream/kubernetes';
import { deployment, eventually, outlastLag, type TestCluster } from '../support';
import { eventsOf } from '../support/maintenance';
import type { Worker } from '../support/worker';

export const eventOf = (cluster: TestCluster, object: KubeObject, reason: string, text = '') =>
  eventually(`the Event ${reason} ${text}`, async () =>
    (await eventsOf(cluster, object)).find((event) => event.reason === reason && event.message?.includes(text)),
  );

export const drainConditionOf = (worker: Worker) =>
  eventually('the condition', async () => conditionOf(await worker.node(), DRAIN_CONDITION));

export async function complete(cluster: TestCluster, app: string) {
  for (const { metadata } of await cluster.podsOf(app)) await cluster.fault(Pods, metadata, { 'complete-after': '0s' });
}

export const subjectsOf = (findings: { reason: string; object?: { name: string } }[] = [], reason: string) =>
  findings.flatMap((one) => (one.reason === reason ? one.object!.name : [])).sort();

export const surged = (guest: TestCluster) => guest.list(Pods, { labelSelector: SURGED_LABEL });

export async function makeReady(guest: TestCluster, app: string) {
  const pods = await eventually(
    `a pod of ${app}`,
    async () => (await guest.podsOf(app)).length > 0 && guest.podsOf(app),
  );
  for (const { metadata } of pods) await guest.fault(Pods, metadata, { 'ready-after': '0s' });
}

/** Lone replicas whose replacements stay unready until the test says otherwise. */
export async function runSlowStarters({ guest, name: node }: Worker, names: string[]) {
  await guest.add(...names.map((name) => deployment({ name, node, faults: { 'ready-after': 'never' } })));
  for (const name of names) await makeReady(guest, name);
  await guest.kubectl('wait', '--for=condition=Available', ...names.map((name) => `deployment/${name}`));
  await outlastLag();
}

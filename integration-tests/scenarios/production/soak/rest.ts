import { controllerOf, hasCondition, isDeleting, keyOf } from '../../../../src/api/object';
import { GuestMaintenances, HostMaintenances } from '../../../../src/api/ours/maintenance';
import { FINAL_PHASES } from '../../../../src/api/ours/reasons';
import { HostRollouts } from '../../../../src/api/ours/rollouts';
import { Pods } from '../../../../src/api/upstream/kubernetes';
import { Migrations } from '../../../../src/api/upstream/kubevirt';
import { until } from '../../../lab/wait';
import type { Lab, Worker } from '../../support';
import { poolUnrest } from './pools';
import { allWorkers, TENANTS } from './round';
import { insist, PATIENCE_MS } from './triggers';

const REQUESTS = [HostRollouts, HostMaintenances, GuestMaintenances];

async function unfinished({ management }: Lab) {
  const ofVMs = [...(await management.list(Migrations)), ...(await management.list(GuestMaintenances))];
  const ofHosts = [...(await management.list(HostMaintenances)), ...(await management.list(HostRollouts))];
  return [
    ...ofVMs.filter(({ status }) => !FINAL_PHASES.some((phase) => phase === status?.phase)),
    ...ofHosts.filter((request) => !request.status?.finishedAt || isDeleting(request)),
  ].map(({ metadata }) => metadata.name);
}

async function restless(worker: Worker) {
  const [vm, vmi, node] = await Promise.all([worker.vm(), worker.vmi(), worker.node()]);
  const isUp = hasCondition(vmi, 'Ready') && !isDeleting(vmi) && hasCondition(node, 'Ready');
  return isUp && vm.spec.runStrategy === 'Always' && !vm.status?.stateChangeRequests?.length ? [] : worker.name;
}

async function ownerless(lab: Lab) {
  const pods = await Promise.all(TENANTS.map((tenant) => lab.guest(tenant).list(Pods)));
  return pods.flat().flatMap((pod) => (controllerOf(pod) ? [] : `the ownerless pod ${keyOf(pod.metadata)}`));
}

const stillDown = (lab: Lab) =>
  lab.outages().flatMap(({ tenant, name, until }) => (until ? [] : `the outage of ${name} in ${tenant}`));

/** The first check that finds something. The last looks again, in case work began meanwhile. */
async function unrest(lab: Lab) {
  const workers = async () => (await Promise.all((await allWorkers(lab)).map(restless))).flat();
  for (const check of [unfinished, workers, stillDown, poolUnrest, ownerless, unfinished]) {
    const found = await check(lab);
    if (found.length > 0) return found;
  }
  return [];
}

/** Nothing is stuck, and nothing is left behind: no cordon, taint, notice, spare guest or ownerless pod. */
export async function comeToRest(lab: Lab) {
  let found: string[] = [];
  const isAtRest = async () => (found = await unrest(lab).catch((error) => [String(error)])).length === 0;
  await until(() => `these to settle: ${found.join(', ')}`, isAtRest, { timeoutMs: PATIENCE_MS, intervalMs: 500 });
}

/** So that a failure reports its own round only. */
export const clearRecords = ({ management }: Lab) =>
  insist('the records to be cleared', async () => {
    for (const kind of REQUESTS)
      for (const { metadata } of await management.list(kind))
        await management.delete(kind, { namespace: metadata.namespace, name: metadata.name });
  });

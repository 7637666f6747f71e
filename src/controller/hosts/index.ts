import { FINALIZER } from '../../api/labels';
import { type HostMaintenance, HostMaintenances, type HostStatus } from '../../api/maintenance';
import { conditionOf, hasCondition, isDeleting } from '../../api/object';
import { planHost } from '../../core/hosts/plan';
import { saveStatus, setFinalizer } from '../../kube/writes';
import { type Context, worldOf } from '../context';
import { type Pass, startLoop } from '../loop';
import { announce, newsOf } from '../telemetry/events';
import { takeHostStep } from './steps';

export function runHosts(context: Context): void {
  const { fleet } = context;
  const loop = startLoop(context, 'hosts', (pass) => reconcile(pass, context));

  const wake = (concerns: (request: HostMaintenance) => boolean = () => true): void => {
    for (const { metadata } of fleet.hostMaintenances.list().filter(concerns)) loop.add(metadata.name);
  };
  const wakeHosts = (...hosts: (string | undefined)[]): void => wake(({ spec }) => hosts.includes(spec.nodeName));

  fleet.hostMaintenances.onChange((request, previous, deleted) => {
    loop.add(request.metadata.name);
    // Requests wait for each other, but not for each other's progress.
    if (deleted || request.metadata.generation !== previous?.metadata.generation) wake();
  });
  fleet.pods.onChange(({ spec }) => wakeHosts(spec.nodeName));
  fleet.vmis.onChange(({ status }, previous) => wakeHosts(status?.nodeName, previous?.status?.nodeName));
  fleet.guestMaintenances.onChange(({ status }) =>
    wake(({ spec }) => spec.dryRun || spec.nodeName === (status?.fromHost ?? spec.nodeName)),
  );
  for (const cache of [fleet.nodes, fleet.budgets, fleet.nodeLeases, fleet.policies, fleet.machines])
    cache.onChange(() => wake());
  wake();
}

async function reconcile({ key, accessTo, failure }: Pass, context: Context): Promise<number | undefined> {
  const { hostMaintenances, evictor } = context.fleet;
  const seen = hostMaintenances.get({ name: key });
  if (!seen) return undefined;
  const request = isDeleting(seen) ? seen : await setFinalizer(hostMaintenances, seen, FINALIZER, !seen.spec.dryRun);

  const plan = planHost(request, worldOf(context), { accessTo, attempts: evictor.attempts, failure });
  const saved = await saveStatus(hostMaintenances, request, plan.status);
  if (!request.spec.dryRun) publish(request, plan.status, context);
  for (const step of plan.steps) await takeHostStep(step, context);
  if (plan.isOver) await setFinalizer(hostMaintenances, saved, FINALIZER, false);

  // A refused eviction changes no object, so nothing else would bring on the pass that reports it.
  return plan.steps.some((step) => step.do === 'Evict') ? Date.now() : plan.wakeAt;
}

function publish(request: HostMaintenance, status: HostStatus, context: Context): void {
  const news = newsOf(request.status, status).filter(({ reason }) => reason !== 'Planned');
  const wasSafe = hasCondition(request, 'SafeToPowerOff');
  const safe = conditionOf({ status }, 'SafeToPowerOff');
  if (safe?.status === 'True' && !wasSafe) news.push({ reason: 'SafeToPowerOff', message: safe.message });
  if (safe?.status === 'False' && wasSafe && !isDeleting(request)) {
    news.push({ type: 'Warning', reason: 'NoLongerSafeToPowerOff', message: status.message ?? '' });
  }
  for (const happening of news) announce(context, HostMaintenances, request, happening);
}

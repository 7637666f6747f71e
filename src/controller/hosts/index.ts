import { FINALIZER } from '../../api/labels';
import { type HostMaintenance, HostMaintenances, type HostStatus } from '../../api/maintenance';
import { conditionOf, hasCondition, isDeleting } from '../../api/object';
import { planHost } from '../../core/hosts/plan';
import { isOver } from '../../core/records';
import { saveStatus, setFinalizer } from '../../kube/writes';
import { type Context, worldOf } from '../context';
import { type Pass, startLoop, UNHURRIED_MS } from '../loop';
import { announce, newsOf } from '../telemetry/events';
import { takeHostStep } from './steps';

export function runHosts(context: Context): void {
  const { fleet } = context;
  const loop = startLoop(context, 'hosts', (pass) => reconcile(pass, context), UNHURRIED_MS);

  const wake = (concerns: (request: HostMaintenance) => boolean = () => true, delayMs = 0): void => {
    for (const { metadata, spec } of fleet.hostMaintenances.list().filter(concerns)) {
      loop.add(metadata.name, spec.dryRun ? UNHURRIED_MS : delayMs);
    }
  };
  const wakeHosts = (...hosts: (string | undefined)[]): void => wake(({ spec }) => hosts.includes(spec.nodeName));

  fleet.hostMaintenances.onChange((request, previous, deleted) => {
    const isNewWork = deleted || request.metadata.generation !== previous?.metadata.generation;
    loop.add(request.metadata.name, request.spec.dryRun && !isNewWork ? UNHURRIED_MS : 0);
    // Requests wait for each other, but not for each other's progress.
    if (isNewWork) wake();
  });
  fleet.pods.onChange(({ spec }) => wakeHosts(spec.nodeName));
  fleet.vmis.onChange(({ status }, previous) => wakeHosts(status?.nodeName, previous?.status?.nodeName));
  fleet.guestMaintenances.onChange((maintenance, _, deleted) =>
    wake(
      ({ spec }) => spec.dryRun || spec.nodeName === (maintenance.status?.fromHost ?? spec.nodeName),
      deleted || isOver(maintenance) || maintenance.status?.phase === 'Held' ? 0 : UNHURRIED_MS,
    ),
  );
  for (const cache of [fleet.nodes, fleet.budgets, fleet.nodeLeases, fleet.policies, fleet.machines])
    cache.onChange(() => wake());
  fleet.evictor.onAnswers(() => wake());
  wake();
}

async function reconcile({ key, withTenant, failure }: Pass, context: Context): Promise<number | undefined> {
  const { hostMaintenances, evictor } = context.fleet;
  const seen = hostMaintenances.get({ name: key });
  if (!seen) return undefined;
  const request = isDeleting(seen) ? seen : await setFinalizer(hostMaintenances, seen, FINALIZER, !seen.spec.dryRun);

  const plan = planHost(request, worldOf(context), { withTenant, attempts: evictor.attempts, failure });
  const saved = await saveStatus(hostMaintenances, request, plan.status);
  if (!request.spec.dryRun) publish(request, plan.status, context);
  for (const step of plan.steps) await takeHostStep(step, context);
  if (plan.isOver) await setFinalizer(hostMaintenances, saved, FINALIZER, false);
  return plan.wakeAt;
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

import pLimit from 'p-limit';
import type { GuestMaintenance, HostMaintenance } from '../../api/ours/maintenance';
import { isOver } from '../../core/requests/records';
import type { Context } from '../runtime/context';
import { type Pass, startLoop, UNHURRIED_MS } from '../runtime/loop';
import { reconcileHost } from './reconciler';

/** Only these can complete a host's maintenance. The rest of a guest's progress is just copied into its row. */
const hasSettled = (maintenance: GuestMaintenance): boolean =>
  isOver(maintenance) || maintenance.status?.phase === 'Held';

export function runHosts(context: Context): void {
  const { management } = context;
  // Two hosts that started together could each count on the other for the control plane's quorum.
  const inTurn = pLimit(1);
  function reconcile(pass: Pass): Promise<number | undefined> {
    const { spec, status } = management.hostMaintenances.get({ name: pass.key }) ?? {};
    return spec?.dryRun || status?.startedAt ? reconcileHost(pass, context) : inTurn(reconcileHost, pass, context);
  }
  const loop = startLoop(context, 'hosts', reconcile, UNHURRIED_MS);

  function wake(concerns: (request: HostMaintenance) => boolean = () => true, isUrgent = true): void {
    for (const { metadata, spec } of management.hostMaintenances.list().filter(concerns)) {
      loop.add(metadata.name, isUrgent && !spec.dryRun ? 0 : UNHURRIED_MS);
    }
  }
  const wakeHosts = (...hosts: (string | undefined)[]): void => wake(({ spec }) => hosts.includes(spec.nodeName));

  management.hostMaintenances.onChange((request, previous, deleted) => {
    const isNewWork = deleted || request.metadata.generation !== previous?.metadata.generation;
    const hasJustStarted = request.status?.startedAt !== previous?.status?.startedAt;
    loop.add(request.metadata.name, isNewWork || hasJustStarted ? 0 : UNHURRIED_MS);
    // Requests wait for each other, but not for each other's progress.
    if (isNewWork) wake();
  });
  management.pods.onChange(({ spec }) => {
    wakeHosts(spec.nodeName);
    // A pod anywhere may free room, or be the replacement that a budget waits for.
    wake(({ status }) => Boolean(status?.blockers?.length), false);
  });
  management.vmis.onChange(({ status }, previous) => wakeHosts(status?.nodeName, previous?.status?.nodeName));
  management.guestMaintenances.onChange((maintenance, _, deleted) => {
    const host = maintenance.status?.fromHost;
    wake(({ spec }) => spec.dryRun || !host || spec.nodeName === host, deleted || hasSettled(maintenance));
  });
  for (const cache of [management.nodes, management.budgets, management.nodeLeases, management.nodeMaintenances])
    cache.onChange(() => wake());
  for (const cache of [management.policies, management.machines]) cache.onChange(() => wake(undefined, false));
  management.evictor.onAnswers(() => wake());
  wake();
}

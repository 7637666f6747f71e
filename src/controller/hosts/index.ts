import type { GuestMaintenance, HostMaintenance } from '../../api/ours/maintenance';
import { isOver } from '../../core/requests/records';
import type { Context } from '../runtime/context';
import { Driver } from '../runtime/driver';
import { UNHURRIED_MS } from '../runtime/loop';
import { hostKind } from './kind';

/** Only these can complete a host's maintenance. The rest of a guest's progress is just copied into its row. */
const hasSettled = (maintenance: GuestMaintenance): boolean =>
  isOver(maintenance) || maintenance.status?.phase === 'Held';

export function runHosts(context: Context): void {
  const { management } = context;
  const driver = new Driver(hostKind(context), context);

  function wake(concerns: (request: HostMaintenance) => boolean = () => true, isUrgent = true): void {
    driver.wake(concerns, UNHURRIED_MS);
    if (isUrgent) driver.wake((request) => !request.spec.dryRun && concerns(request));
  }
  const wakeHosts = (...hosts: (string | undefined)[]): void => wake(({ spec }) => hosts.includes(spec.nodeName));

  management.hostMaintenances.onChange(({ metadata, status }, previous, deleted) => {
    // Requests wait for each other, but not for each other's progress.
    if (deleted || metadata.generation !== previous?.metadata.generation || status?.phase !== previous?.status?.phase)
      wake();
  });
  management.pods.onChange(({ spec }) => {
    wakeHosts(spec.nodeName);
    // A pod anywhere may free room, or be the replacement that a budget waits for.
    wake(({ status }) => Boolean(status?.blockers?.length), false);
  });
  management.vmis.onChange(({ status }, previous) => wakeHosts(status?.nodeName, previous?.status?.nodeName));
  management.guestMaintenances.onChange((maintenance, _, deleted) => {
    const host = maintenance.status?.fromHost;
    const lists = ({ status }: HostMaintenance): boolean =>
      status?.guests?.some(({ virtualMachine }) => virtualMachine === maintenance.spec.virtualMachineName) ?? false;
    const concerns = (one: HostMaintenance): boolean =>
      one.spec.dryRun || !host || one.spec.nodeName === host || lists(one);
    wake(concerns, deleted || hasSettled(maintenance));
  });
  for (const cache of [management.nodes, management.budgets, management.nodeLeases, management.nodeMaintenances])
    cache.onChange(() => wake());
  for (const cache of [management.policies, management.machines]) cache.onChange(() => wake(undefined, false));
  management.heartbeats.onChange(({ metadata }) =>
    wake(({ spec, status }) => spec.nodeName === metadata.name && status?.phase === 'Ending'),
  );
  management.evictor.onAnswers(() => wake());
}

import { keyOf, refOf } from '../../api/object';
import type { Machine } from '../../api/upstream/hypershift';
import { planStopped, stoppedHolderOf } from '../../core/guests/stopped';
import { releaseHold } from '../../core/objects/holds';
import { ignoring } from '../../kube/errors';
import { type Context, snapshotOf } from '../runtime/context';
import { startLoop } from '../runtime/loop';

/** Ends the exemption from auto-repair of a stopped VM whose maintenance has been ended, when its guest is back. */
export function followStoppedVMs(context: Context): void {
  const { machines, vms, vmis } = context.management;
  const exempt = machines.index((machine) => stoppedHolderOf(machine) && 'exempt');
  const keys = (): string[] => exempt('exempt').map(({ metadata }) => keyOf(metadata));
  const loop = startLoop(context, { name: 'stopped', keys }, async ({ key, withTenant }) => {
    const machine = machines.get(refOf(key));
    const { patch, wakeAt } = machine ? planStopped(machine, withTenant, snapshotOf(context)) : {};
    if (machine && patch) await machines.patch(machine, patch);
    return wakeAt;
  });

  const wake = ({ metadata }: Machine): void => loop.add(keyOf(metadata));
  const wakeAll = (): void => exempt('exempt').forEach(wake);
  machines.onChange(
    (machine, previous) => (stoppedHolderOf(machine) ?? stoppedHolderOf(previous ?? machine)) && wake(machine),
  );
  vms.onChange(wakeAll);
  vmis.onChange(wakeAll);
}

/** For uninstalling, after which nothing would be left to end these exemptions. Names the Machines that had one. */
export async function releaseStoppedVMs({ management: { machines } }: Context): Promise<string[]> {
  const exempt = machines.list().filter(stoppedHolderOf);
  for (const machine of exempt) {
    const patch = releaseHold(machine, stoppedHolderOf(machine) ?? '');
    if (patch) await machines.patch(machine, patch).catch(ignoring(404, 409));
  }
  return exempt.map(({ metadata }) => `Machine ${keyOf(metadata)}`);
}

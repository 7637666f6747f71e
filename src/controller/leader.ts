import type { Context } from './context';
import { expire } from './expiry';
import { runGuests } from './guests';
import { runHosts } from './hosts';
import type { OffSwitch } from './off-switch';
import { runPools } from './pools';
import { runProtection } from './protection';

/** Everything that only one replica may do at a time. */
export function lead(context: Context, offSwitch: OffSwitch): void {
  runProtection(context, offSwitch);
  runHosts(context);
  runGuests(context);
  runPools(context);
  expire(context.fleet.hostMaintenances, context);
  expire(context.fleet.guestMaintenances, context);
}

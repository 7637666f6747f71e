import { once } from 'node:events';
import { evenIfStale } from '../../kube/staleness';
import type { OffSwitch } from '../admission/off-switch';
import { runProtection } from '../admission/protection';
import { followReachability } from '../clusters/reachability';
import { runGuests } from '../guests';
import { runHosts } from '../hosts';
import { runPools } from '../pools';
import { runRollouts } from '../rollouts';
import type { Context } from '../runtime/context';
import { passesEnded } from '../runtime/loop';

/** One term as the leader, until the context's signal aborts. Resolves when nothing of it is left. */
export async function lead(context: Context, offSwitch: OffSwitch): Promise<void> {
  const stopListening = context.management.checkpoint();
  evenIfStale(() => startLoops(context, offSwitch));
  await once(context.signal, 'abort');
  stopListening();
  await passesEnded();
  context.tenants.closeAll();
}

/** Everything that only one replica may do at a time. */
function startLoops(context: Context, offSwitch: OffSwitch): void {
  runProtection(context, offSwitch);
  followReachability(context);
  runHosts(context);
  runGuests(context);
  runRollouts(context);
  runPools(context);
}

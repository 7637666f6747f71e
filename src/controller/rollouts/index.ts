import type { HostRollout } from '../../api/ours/rollouts';
import { withoutStrayTaints } from '../../core/rollouts/steering';
import type { Context } from '../runtime/context';
import { Driver } from '../runtime/driver';
import { startLoop, UNHURRIED_MS } from '../runtime/loop';
import { PREVIEW_NEWS_MS, rolloutKind } from './kind';

const isReal = ({ spec }: HostRollout): boolean => !spec.dryRun;

export function runRollouts(context: Context): void {
  const { management } = context;
  const driver = new Driver(rolloutKind(context), context);

  function wake(isUrgent = false): void {
    driver.wake(undefined, PREVIEW_NEWS_MS);
    driver.wake(isReal, isUrgent ? 0 : UNHURRIED_MS);
  }

  management.hostMaintenances.onChange(({ metadata, spec, status }, previous, deleted) => {
    const isTurning =
      metadata.generation !== previous?.metadata.generation || status?.phase !== previous?.status?.phase;
    if (!spec.dryRun) wake(deleted || isTurning);
  });
  management.rollouts.onChange((rollout) => {
    if (isReal(rollout)) wake();
  });
  for (const cache of [
    management.nodes,
    management.guestMaintenances,
    management.nodeMaintenances,
    management.machines,
    management.policies,
  ])
    cache.onChange(() => wake());
  management.heartbeats.onChange(({ metadata }) =>
    driver.wake(({ status }) =>
      Boolean(status?.hosts?.some(({ name, phase }) => name === metadata.name && phase === 'Returning')),
    ),
  );
  sweepTaints(context);
}

/** A rollout takes its own taints off. This is for one that was removed before it could. */
function sweepTaints(context: Context): void {
  const { management } = context;
  const loop = startLoop(context, { name: 'stray taints', keys: () => ['hosts'] }, async () => {
    for (const host of management.nodes.list()) {
      const taints = withoutStrayTaints(host, management);
      if (taints) await management.nodes.patch(host, { spec: { taints } });
    }
    return undefined;
  });
  management.rollouts.onChange((_rollout, _previous, deleted) => {
    if (deleted) loop.add('hosts');
  });
}

import { keyOf } from '../../api/object';
import { type GuestMaintenance, GuestMaintenances, type GuestStatus } from '../../api/ours/maintenance';
import { toList } from '../../core/records/export';
import { canBeForced, keepsPodsWhenForced } from '../../core/records/maintenance';
import { plural } from '../../core/requests/messages';
import { vmOf } from '../../core/requests/records';
import { EXIT, type ExitCode } from '../errors';
import { preview } from '../preview';
import type { Session } from '../session';
import { findTarget, listRequests } from '../targets';
import { type Screen, toned } from '../terminal';

export interface ForceOptions {
  reason: string;
  dryRun?: boolean;
}

/** `now` is a preview of the force: a request that is still queued has not counted its pods. */
function lossScreen(request: GuestMaintenance, now: GuestStatus = {}): Screen {
  const vm = `VM ${keyOf(vmOf(request))}`;
  if (keepsPodsWhenForced(request.status))
    return [
      toned(
        'warning',
        `${vm} migrates with its pods. They are cut short only if migrating fails and the VM is restarted.`,
      ),
    ];
  const { pods, remainingPods = [] } = now;
  if (!pods)
    return [toned('bad', `${vm} loses every pod that is on its guest. The tenant could not be asked which those are.`)];

  const unlisted = pods.remaining - remainingPods.length;
  const volumes = (request.status?.blockers ?? []).flatMap(({ reason, object }) =>
    reason === 'VolumeAttached' && object ? object.name : [],
  );
  return [
    toned('bad', `${vm} loses ${plural(pods.remaining, 'pod')}${pods.remaining > 0 ? ':' : '.'}`),
    ...remainingPods.map((pod) => `  ${keyOf(pod)}`),
    ...(unlisted > 0 ? [`  and ${unlisted} more`] : []),
    ...volumes.map((volume) => toned('bad', `Volume ${volume} is still attached to it, and may lose data.`)),
  ];
}

export async function forceWork(
  session: Session,
  words: string[],
  { reason, dryRun }: ForceOptions,
): Promise<ExitCode> {
  const { client, terminal } = session;
  const target = findTarget(words, await listRequests(session));
  const waiting = target.guests.filter(canBeForced);
  if (waiting.length === 0)
    throw new Error(`No VM of ${target.id} is waiting for its guest's drain, so there is nothing to force.`);

  const force = { reason };
  for (const request of waiting) {
    const { virtualMachineName, action } = request.spec;
    const plan = await preview(
      session,
      GuestMaintenances,
      { virtualMachineName, action, force },
      request.metadata.namespace,
    );
    terminal.show(...lossScreen(request, plan.status));
  }
  if (dryRun) return EXIT.ok;

  await session.confirm(
    `Force ${plural(waiting.length, 'VM')}? This cannot be undone, and is recorded with your name.`,
  );
  const forced: GuestMaintenance[] = [];
  for (const { metadata, spec } of waiting) {
    forced.push(await client.patch(GuestMaintenances, metadata, { metadata: { uid: metadata.uid }, spec: { force } }));
    terminal.show(`Forced VM ${metadata.namespace}/${spec.virtualMachineName}.`);
  }
  terminal.emit(toList(forced));
  return EXIT.ok;
}

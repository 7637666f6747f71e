import type { Logger } from 'pino';
import { keyOf, type KubeObject, type Resource } from '../../api/object';
import { cut } from '../../api/text';
import { Events } from '../../api/upstream/kubernetes';
import type { Blocker } from '../../core/requests/findings';
import type { RequestStatus } from '../../core/requests/plan';
import type { Client } from '../../kube/client';
import { messageOf } from '../../kube/errors';

export interface Happening {
  type?: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

const MAX_MESSAGE_LENGTH = 1024;

/** Logs it and adds an Event, without waiting. A lost Event is no reason to hold up the work. */
export function announce(
  { client, log }: { client: Client; log: Logger },
  { apiVersion, kind }: Resource,
  { metadata }: KubeObject,
  { type = 'Normal', reason, message }: Happening,
): void {
  const { namespace, name, uid } = metadata;
  const now = new Date().toISOString();
  log[type === 'Warning' ? 'warn' : 'info']({ kind, object: keyOf(metadata), reason }, message);
  client
    .create(Events, {
      metadata: { namespace: namespace ?? 'default', generateName: 'guest-drain-' },
      involvedObject: { apiVersion, kind, namespace, name, uid },
      source: { component: 'guest-drain' },
      type,
      reason,
      message: cut(message, MAX_MESSAGE_LENGTH),
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    })
    .catch((error: unknown) => log.debug({ error: messageOf(error) }, 'could not record an Event'));
}

/** A new phase, and each new blocker that needs a person. Ordinary waiting would only be noise. */
export function newsOf(before: RequestStatus = {}, after: RequestStatus): Happening[] {
  const isNew = ({ reason, selfResolving }: Blocker<string>): boolean =>
    (!selfResolving || reason === 'TenantUnreachable') &&
    !before.blockers?.some((old) => old.reason === reason && old.selfResolving === selfResolving);
  const { phase = '', message = '' } = after;
  const type = phase === 'Failed' ? 'Warning' : 'Normal';
  return [
    ...(phase === (before.phase ?? '') || phase === 'Planned' ? [] : [{ type, reason: phase, message } as const]),
    ...(after.blockers ?? [])
      .filter(isNew)
      .map(({ reason, message }): Happening => ({ type: 'Warning', reason, message })),
  ];
}

import { GROUP } from '../api/ours/labels';
import { ApiError, messageOf } from '../kube/errors';

export const EXIT = { ok: 0, trouble: 1, usage: 2, interrupted: 130 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export const CHECK_HINT = 'Run "kubectl guest-drain check".';

/** One line that names the cause, and the remedy where the server's own words have none. */
export function explain(error: unknown): string {
  const message = messageOf(error).replace(/^admission webhook "[^"]*" denied the request: /, '');
  if (!(error instanceof ApiError)) return message;
  if (error.code === 401) return 'The server does not accept your credentials. Log in again.';
  if (new RegExp(`failed calling webhook "[^"]*${GROUP}"`).test(message))
    return `The API server cannot reach guest-drain's controller. ${CHECK_HINT}`;
  const [, verb] = new RegExp(`cannot (\\w+) resource "[^"]*" in API group "${GROUP}"`).exec(message) ?? [];
  if (error.code !== 403 || !verb) return message;
  const role = ['get', 'list', 'watch'].includes(verb) ? 'guest-drain-viewer' : 'guest-drain-operator';
  return `${message.replace(/^\S+( "[^"]*")? is forbidden: /, '')}. Ask for the ClusterRole ${role}.`;
}

import { ROLLOUT_LABEL } from '../../api/ours/labels';
import { type HostMaintenance, HostMaintenances } from '../../api/ours/maintenance';
import type { EndWhen } from '../../api/ours/reasons';
import { canBeEnded, isSafeToPowerOff, isScheduled, isUnfinished } from '../../core/records/maintenance';
import { EXIT, type ExitCode } from '../errors';
import { follow } from '../follow';
import { preview } from '../preview';
import { hostPlanScreen, hostScreen } from '../screens';
import type { Session } from '../session';
import { emitRequest, start, type StartOptions } from './start';

export interface HostOptions extends StartOptions {
  endWhen?: EndWhen;
}

export async function maintainHost(session: Session, nodeName: string, options: HostOptions): Promise<ExitCode> {
  const { client, terminal } = session;
  const { reason, notBefore, endWhen, timeout } = options;
  const requests = await client.list(HostMaintenances, { fieldSelector: `spec.nodeName=${nodeName}` });
  const earlier = requests.find((one) => canBeEnded(one) && !isScheduled(one));
  if (earlier && !options.dryRun && !notBefore) {
    refuseUnlessAsAsked(earlier, options);
    terminal.show(`Host ${nodeName} is under maintenance already, by HostMaintenance ${earlier.metadata.name}.`);
    return options.follow ? followHost(session, earlier, timeout) : EXIT.ok;
  }

  const spec = { nodeName, reason, notBefore, endWhen };
  const plan = await preview(session, HostMaintenances, spec);
  const missing = plan.status?.blockers?.find((blocker) => blocker.reason === 'NodeNotFound');
  if (missing) throw new Error(missing.message);
  return start(
    session,
    {
      resource: HostMaintenances,
      plan,
      screen: hostPlanScreen(plan),
      question: `Cordon and empty host ${nodeName}${notBefore ? ` at ${notBefore}` : ''}?`,
      create: () => client.create(HostMaintenances, { metadata: { generateName: `${nodeName}-` }, spec }),
      follow: (request) => followHost(session, request, timeout),
    },
    options,
  );
}

/** Success says that the host stays empty until this user ends the maintenance, which these would not honour. */
function refuseUnlessAsAsked({ metadata, spec }: HostMaintenance, { endWhen = 'Manual' }: HostOptions): void {
  const rollout = metadata.labels?.[ROLLOUT_LABEL];
  if (rollout)
    throw new Error(`Host ${spec.nodeName} is having its turn in rollout ${rollout}. Wait until that is over.`);
  if ((spec.endWhen ?? 'Manual') !== endWhen)
    throw new Error(
      `Host ${spec.nodeName} is under maintenance already, by ${metadata.name}, whose endWhen is not ${endWhen}.`,
    );
}

/** Succeeds only if the host is safe to power off, on the word of a controller that is alive. */
export async function followHost(session: Session, request: HostMaintenance, timeoutMs?: number): Promise<ExitCode> {
  const { name } = request.metadata;
  const last = await follow(
    session,
    {
      resource: HostMaintenances,
      request,
      resume: ['status', `hm/${name}`, '--follow'],
      screenOf: hostScreen,
      isDone: (seen, pulse) =>
        !isUnfinished(seen) || (seen.status?.phase === 'Succeeded' && isSafeToPowerOff(seen) && pulse.hasBeatenSince()),
    },
    timeoutMs,
  );
  emitRequest(session, HostMaintenances, last);
  if (!isSafeToPowerOff(last))
    throw new Error(`The maintenance is over, so do not power the host off. ${last.status?.message}`);

  const ending = last.spec.endWhen === 'Rebooted' ? 'until it is back from a reboot, or you run' : 'until you run';
  session.terminal.show(
    '',
    last.status?.message ?? '',
    `The host stays cordoned ${ending}: ${session.commandLine('end', `host/${last.spec.nodeName}`)}`,
  );
  return EXIT.ok;
}

import { isDeepStrictEqual } from 'node:util';
import { ROLLOUT_LABEL } from '../../api/ours/labels';
import { type HostMaintenance, HostMaintenances } from '../../api/ours/maintenance';
import type { EndWhen } from '../../api/ours/reasons';
import {
  type HostRollout,
  HostRollouts,
  type RolloutHost,
  type RolloutSpec,
  type RolloutWindow,
} from '../../api/ours/rollouts';
import { Cache } from '../../kube/cache';
import { EXIT, type ExitCode } from '../errors';
import { follow } from '../follow';
import { HostCommands, resumption } from '../host-commands';
import { LiveScreen } from '../live';
import { awaitPlan, preview } from '../preview';
import { rolloutPlanScreen, rolloutScreen } from '../screens';
import type { Session } from '../session';
import { isUnfinishedRollout } from '../targets';
import { emitRequest, start, type StartOptions } from './start';

export interface RolloutOptions extends StartOptions {
  selector?: RolloutSpec['hostSelector'];
  maxConcurrent?: RolloutSpec['maxConcurrent'];
  window?: RolloutWindow[];
  endWhen?: EndWhen;
  skipHost?: string[];
  skipBlockedAfter?: string;
  rerun?: boolean;
  /** What followed `--`. */
  command?: string[];
}

/** Starts a rollout, or goes on with the one of this name. */
export async function rollOut(session: Session, name: string | undefined, options: RolloutOptions): Promise<ExitCode> {
  const { client } = session;
  const { reason, notBefore, maxConcurrent, endWhen, skipBlockedAfter, command } = options;
  const asked = {
    reason,
    maxConcurrent,
    endWhen,
    skipBlockedAfter,
    hostSelector: options.selector,
    windows: options.window,
    skipHosts: options.skipHost,
  };
  const rollouts = await client.list(HostRollouts);
  const existing = rollouts.find(({ metadata }) => metadata.name === name);

  if (command) await HostCommands.checkProgram(command);
  if (command && !options.follow) throw new Error('A command runs on this machine, so it cannot go with --no-follow.');
  if (command && (endWhen ?? existing?.spec.endWhen) === 'Rebooted')
    throw new Error(
      'A command cannot go with endWhen Rebooted: VMs could return to a host that it is still working on.',
    );
  const differing = Object.entries(asked).find(
    ([field, value]) =>
      existing && value !== undefined && !isDeepStrictEqual(value, existing.spec[field as keyof typeof asked]),
  );
  if (differing)
    throw new Error(
      `Rollout ${name} exists with another ${differing[0]}. Leave the flag out to go on with it, or choose a new name.`,
    );
  if (existing && !existing.spec.dryRun) return resume(session, existing, options);

  // Or typing the same line again after Ctrl-C would patch every host twice.
  const unfinished = rollouts.find((one) => !one.spec.dryRun && isUnfinishedRollout(one));
  if (unfinished && !name && !options.dryRun)
    throw new Error(
      `Rollout ${unfinished.metadata.name} has not finished. Give its name to go on with it, or a new name to start another.`,
    );

  const spec = { ...asked, hostSelector: asked.hostSelector ?? {}, notBefore };
  const plan = await (existing ? awaitPlan(session, HostRollouts, existing) : preview(session, HostRollouts, spec));
  const then = command ? `, and run ${command[0]} for each` : '';
  return start(
    session,
    {
      resource: HostRollouts,
      plan,
      screen: rolloutPlanScreen(plan),
      question: `Empty these hosts in turn${then}?`,
      create: () =>
        existing
          ? client.patch(HostRollouts, existing.metadata, { spec: { dryRun: false, notBefore } })
          : client.create(HostRollouts, { metadata: name ? { name } : { generateName: 'rollout-' }, spec }),
      follow: (request) => followRollout(session, request, options),
    },
    options,
  );
}

async function resume(session: Session, rollout: HostRollout, options: RolloutOptions): Promise<ExitCode> {
  const { name } = rollout.metadata;
  const { notBefore } = options;
  if (options.dryRun)
    throw new Error(
      `Rollout ${name} has been started already. To see it: ${session.commandLine('status', `rollout/${name}`)}`,
    );
  if (notBefore && !rollout.spec.paused)
    session.terminal.show(`Rollout ${name} has been started already, so --not-before changes nothing.`);
  if (!isUnfinishedRollout(rollout))
    session.terminal.show(`Rollout ${name} has finished already. To patch the hosts again, choose a new name.`);
  else if (rollout.spec.paused || options.command) {
    const then = options.command ? `, and run ${options.command[0]} for each host that is left` : '';
    await session.confirm(`Go on with the ${rollout.spec.paused ? 'paused ' : ''}rollout ${name}${then}?`);
    if (rollout.spec.paused)
      await session.client.patch(HostRollouts, rollout.metadata, { spec: { paused: false, notBefore } });
  }
  return options.follow ? followRollout(session, rollout, options) : EXIT.ok;
}

type FollowOptions = Pick<RolloutOptions, 'command' | 'rerun' | 'timeout'>;

export async function followRollout(
  session: Session,
  rollout: HostRollout,
  { command, rerun, timeout }: FollowOptions,
): Promise<ExitCode> {
  const { name } = rollout.metadata;
  const maintenances = new Cache(session.client, HostMaintenances, { labelSelector: `${ROLLOUT_LABEL}=${name}` });
  const maintenanceOf = (host: RolloutHost): HostMaintenance | undefined =>
    maintenances.get({ name: host.maintenance ?? '' });
  const handedOver = ({ status }: HostRollout): HostMaintenance[] =>
    (status?.hosts ?? []).flatMap((host) => (host.phase === 'HandedOver' && maintenanceOf(host)) || []);
  const hintsFor = (seen: HostRollout): string[] =>
    handedOver(seen)
      .filter(({ spec }) => !command && spec.endWhen !== 'Rebooted' && !spec.ended)
      .map(({ spec }) => `When your work on it is done: ${session.commandLine('end', `host/${spec.nodeName}`)}`);

  const live = new LiveScreen(session.terminal);
  const commands = command && new HostCommands(session, rollout, { command, rerun, live });
  const following = follow(
    session,
    {
      resource: HostRollouts,
      request: rollout,
      resume: resumption(rollout, command),
      also: [maintenances],
      live,
      isShared: () => commands?.isBusy ?? false,
      screenOf: (seen) => [...rolloutScreen(seen, maintenanceOf), ...hintsFor(seen)],
      isDone(seen, pulse) {
        commands?.offer(handedOver(seen), pulse);
        return !isUnfinishedRollout(seen) || commands?.failure !== undefined;
      },
    },
    timeout,
  );
  const last = await following.finally(() => commands?.finish());
  emitRequest(session, HostRollouts, last);

  const { phase, message = '', hosts = [] } = last.status ?? {};
  session.terminal.show('', `To see what happened to each VM: ${session.commandLine('report', '--rollout', name)}`);
  if (phase !== 'Succeeded' || hosts.some(({ skipped }) => skipped && skipped !== 'Listed'))
    throw new Error(`Not every host is done. ${message}`);
  return EXIT.ok;
}

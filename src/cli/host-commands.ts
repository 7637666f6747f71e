import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { hostname } from 'node:os';
import which from 'which';
import type { Ref, Resource } from '../api/object';
import { COMMAND_ANNOTATION } from '../api/ours/labels';
import { type HostMaintenance, HostMaintenances } from '../api/ours/maintenance';
import { type HostRollout, HostRollouts } from '../api/ours/rollouts';
import { isSafeToPowerOff } from '../core/records/maintenance';
import { backoffMs, pause } from '../kube/backoff';
import { hasCode } from '../kube/errors';
import { explain } from './errors';
import type { Pulse } from './installation';
import type { LiveScreen } from './live';
import type { Session } from './session';
import { type Text, toned } from './terminal';

const HOST_PLACEHOLDER = '{}';
const MAX_RETRY_MS = 10_000;
const UNCLAIMED = { annotations: { [COMMAND_ANNOTATION]: null } };

/** The arguments that go on with a rollout. The command's own are left out, since they may hold a password. */
export const resumption = ({ metadata }: HostRollout, [program, ...words]: string[] = []): string[] => [
  'rollout',
  metadata.name,
  ...(program ? ['--', program] : []),
  ...(words.length > 0 ? ['ARGUMENTS...'] : []),
];

/** Resolves to how the command failed, if it did. Not on "close": a process that it leaves behind may hold its pipes. */
const faultOf = (child: ChildProcess): Promise<string | undefined> =>
  once(child, 'exit').then(
    ([code, signal]) => (code === 0 ? undefined : signal ? `was ended by ${signal}` : `exited with ${code}`),
    (error: unknown) => `could not start (${explain(error)})`,
  );

interface Options {
  command: string[];
  /** Run it even for a host that another run has started on and never reported about. */
  rerun?: boolean;
  live: LiveScreen;
}

/** Runs the user's command once for each host that a rollout hands over, and ends that host's maintenance if it succeeds. */
export class HostCommands {
  /** Why no further command is started. */
  failure: string | undefined;
  /** These two by the UID of the host's maintenance. */
  private readonly safeSince = new Map<string, number>();
  private readonly runs = new Map<string, Promise<void>>();
  /** Each stays until its result has been written. */
  private readonly children = new Set<ChildProcess>();
  private readonly signature = `process ${process.pid} on ${hostname()} at ${new Date().toISOString()}`;

  constructor(
    private readonly session: Session,
    private readonly rollout: HostRollout,
    private readonly options: Options,
  ) {}

  /** A mistyped program should not show only once the first host is empty. */
  static async checkProgram([program]: string[]): Promise<void> {
    if (!program) throw new Error('No command follows "--".');
    if (!(await which(program, { nothrow: true })))
      throw new Error(
        `"${program}" is no program that can be run. It is run without a shell, so give its arguments as separate words.`,
      );
  }

  get isBusy(): boolean {
    return this.children.size > 0;
  }

  /** "Safe to power off" is believed only once the controller has shown since then that it is alive to take it back. */
  offer(handedOver: HostMaintenance[], pulse: Pulse): void {
    for (const maintenance of handedOver.filter(isSafeToPowerOff)) {
      const { uid } = maintenance.metadata;
      const since = this.safeSince.get(uid) ?? performance.now();
      this.safeSince.set(uid, since);
      if (this.failure || this.runs.has(uid) || !pulse.hasBeatenSince(since)) continue;
      this.runs.set(
        uid,
        this.takeTurn(maintenance).catch((error: unknown) => void (this.failure ??= explain(error))),
      );
    }
  }

  /** A firmware update that is cut off can ruin its host, so only a second Ctrl-C reaches a command. Throws the failure. */
  async finish(): Promise<void> {
    const passOn = (): void =>
      this.children.forEach(
        ({ pid, exitCode, signalCode }) => pid && (exitCode ?? signalCode) === null && process.kill(-pid, 'SIGINT'),
      );
    if (this.isBusy) this.say('Waiting for the command that is running. Press Ctrl-C to interrupt it.');
    process.on('SIGINT', passOn);
    await Promise.all(this.runs.values());
    process.off('SIGINT', passOn);
    if (this.failure) throw new Error(this.failure);
  }

  private async takeTurn(offered: HostMaintenance): Promise<void> {
    const { metadata, spec } = offered;
    if (!(await this.claim(offered))) {
      this.runs.delete(metadata.uid);
      this.safeSince.delete(metadata.uid);
      return;
    }

    const child = this.spawnFor(spec.nodeName);
    this.children.add(child);
    try {
      const fault = await faultOf(child);
      await (fault ? this.stop(offered, fault) : this.endTurn(offered));
    } finally {
      this.children.delete(child);
    }
  }

  private async endTurn({ metadata, spec: { nodeName } }: HostMaintenance): Promise<void> {
    await this.write(HostMaintenances, metadata, { metadata: UNCLAIMED, spec: { ended: true } }).catch(
      (error: unknown) => {
        const remedy = this.session.commandLine('end', `host/${nodeName}`);
        this.failure = `The command succeeded for ${nodeName}, but that could not be recorded (${explain(error)}). Do not run it there again. Run: ${remedy}`;
        throw error;
      },
    );
    this.say(toned('good', `The command succeeded for ${nodeName}, so the host goes back in service.`));
  }

  private async stop({ metadata, spec }: HostMaintenance, fault: string): Promise<void> {
    const again = this.session.commandLine(...resumption(this.rollout, this.options.command));
    this.failure ??= `The command ${fault} for ${spec.nodeName}. That host stays cordoned, and the rollout is paused. To try again: ${again}`;
    await this.write(HostRollouts, this.rollout.metadata, { spec: { paused: true } });
    await this.write(HostMaintenances, metadata, { metadata: UNCLAIMED });
  }

  /**
   * Two terminals must not work on one host at once. The write carries the version that said "safe to power off", so it
   * also is the last look before the power may be cut. False means that the host should be offered again.
   */
  private async claim({ metadata, spec }: HostMaintenance): Promise<boolean> {
    const earlier = metadata.annotations?.[COMMAND_ANNOTATION];
    // It is our own if the answer to an earlier try was lost.
    if (earlier && earlier !== this.signature && !this.options.rerun)
      throw new Error(
        `A command for ${spec.nodeName} was started by ${earlier}, and may still be running. If it is not, pass --rerun, or end the host's maintenance if its work is done.`,
      );
    const claim = { resourceVersion: metadata.resourceVersion, annotations: { [COMMAND_ANNOTATION]: this.signature } };
    return this.write(HostMaintenances, metadata, { metadata: claim });
  }

  private spawnFor(host: string): ChildProcess {
    const [program = '', ...given] = this.options.command;
    const namesHost = given.some((word) => word.includes(HOST_PLACEHOLDER));
    const words = namesHost ? given.map((word) => word.replaceAll(HOST_PLACEHOLDER, host)) : [...given, host];
    this.say(toned('heading', `Running ${program} for ${host}`));
    // Detached and on pipes of ours, it outlives the terminal's Ctrl-C and hang-up, and a reader such as `tee`.
    const child = spawn(program, words, {
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
      env: { ...process.env, GUEST_DRAIN_HOST: host, GUEST_DRAIN_ROLLOUT: this.rollout.metadata.name },
    });
    child.stdout.on('data', (chunk: Buffer) => this.session.terminal.stream.write(chunk));
    child.stderr.on('data', (chunk: Buffer) => process.stderr.write(chunk));
    return child;
  }

  /**
   * Keeps trying, since the host that has just rebooted may have run the API server that we were talking to. False means
   * that the object has gone, or is not in the version that the patch names.
   */
  private async write(resource: Resource, ref: Ref, patch: object): Promise<boolean> {
    const { client, interrupted } = this.session;
    for (let failures = 1; ; failures++) {
      try {
        await client.patch(resource, ref, patch);
        return true;
      } catch (error) {
        if (hasCode(error, 404, 409)) return false;
        if (interrupted.aborted || hasCode(error, 400, 401, 403, 422)) throw error;
        await pause(backoffMs(failures, MAX_RETRY_MS), interrupted);
      }
    }
  }

  private say(line: Text): void {
    this.options.live.keep();
    this.session.terminal.show(line);
  }
}

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { hostname } from 'node:os';
import which from 'which';
import { COMMAND_ANNOTATION } from '../api/ours/labels';
import { type HostMaintenance, HostMaintenances } from '../api/ours/maintenance';
import { type HostRollout, HostRollouts } from '../api/ours/rollouts';
import { isSafeToPowerOff } from '../core/records/maintenance';
import { backoffMs, pause } from '../kube/backoff';
import { hasCode, ignoring } from '../kube/errors';
import { explain } from './errors';
import type { Pulse } from './installation';
import type { LiveScreen } from './live';
import type { Session } from './session';
import { type Text, toned } from './terminal';

const HOST_PLACEHOLDER = '{}';
const MAX_RETRY_MS = 10_000;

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
  private readonly children = new Set<ChildProcess>();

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

  /** A firmware update that is cut off can ruin its host, so only a second Ctrl-C reaches a command. */
  async finish(): Promise<void> {
    const passOn = (): void => this.children.forEach(({ pid }) => pid && process.kill(-pid, 'SIGINT'));
    if (this.isBusy) this.say('Waiting for the command that is running. Press Ctrl-C to interrupt it.');
    process.on('SIGINT', passOn);
    await Promise.all(this.runs.values());
    process.off('SIGINT', passOn);
  }

  private async takeTurn(offered: HostMaintenance): Promise<void> {
    const { metadata, spec } = offered;
    if (!(await this.claim(offered))) {
      this.runs.delete(metadata.uid);
      this.safeSince.delete(metadata.uid);
      return;
    }

    const fault = await this.run(spec.nodeName);
    const unclaimed = { annotations: { [COMMAND_ANNOTATION]: null } };
    if (!fault) {
      await this.persist(() =>
        this.session.client
          .patch(HostMaintenances, metadata, { metadata: unclaimed, spec: { ended: true } })
          .catch(ignoring(404)),
      );
      return this.say(toned('good', `The command succeeded for ${spec.nodeName}, so the host goes back in service.`));
    }

    const again = this.session.commandLine('rollout', this.rollout.metadata.name, '--', ...this.options.command);
    this.failure ??= `The command ${fault} for ${spec.nodeName}. That host stays cordoned, and the rollout is paused. To try again: ${again}`;
    await this.persist(() =>
      this.session.client.patch(HostRollouts, this.rollout.metadata, { spec: { paused: true } }).catch(ignoring(404)),
    );
    await this.persist(() =>
      this.session.client.patch(HostMaintenances, metadata, { metadata: unclaimed }).catch(ignoring(404)),
    );
  }

  /**
   * Two terminals must not work on one host at once. The write carries the version that said "safe to power off", so it
   * also is the last look before the power may be cut. False means that the host should be offered again.
   */
  private async claim({ metadata, spec }: HostMaintenance): Promise<boolean> {
    const earlier = metadata.annotations?.[COMMAND_ANNOTATION];
    if (earlier && !this.options.rerun)
      throw new Error(
        `A command for ${spec.nodeName} was started by ${earlier}, and may still be running. If it is not, pass --rerun, or end the host's maintenance if its work is done.`,
      );
    const annotations = {
      [COMMAND_ANNOTATION]: `process ${process.pid} on ${hostname()} at ${new Date().toISOString()}`,
    };
    const patch = { metadata: { resourceVersion: metadata.resourceVersion, annotations } };
    const claimed = await this.persist(() =>
      this.session.client.patch(HostMaintenances, metadata, patch).catch(ignoring(404, 409)),
    );
    return claimed !== undefined;
  }

  /** Resolves to how it failed, if it did. */
  private async run(host: string): Promise<string | undefined> {
    const [program = '', ...given] = this.options.command;
    const namesHost = given.some((word) => word.includes(HOST_PLACEHOLDER));
    const words = namesHost ? given.map((word) => word.replaceAll(HOST_PLACEHOLDER, host)) : [...given, host];
    this.say(toned('heading', `Running ${[program, ...words].join(' ')}`));
    // Detached, it is out of the reach of the terminal's Ctrl-C and hang-up.
    const child = spawn(program, words, {
      detached: true,
      stdio: ['ignore', this.session.terminal.stream, 'inherit'],
      env: { ...process.env, GUEST_DRAIN_HOST: host, GUEST_DRAIN_ROLLOUT: this.rollout.metadata.name },
    });
    this.children.add(child);
    try {
      const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
      return code === 0 ? undefined : signal ? `was ended by ${signal}` : `exited with ${code}`;
    } catch (error) {
      return `could not start (${explain(error)})`;
    } finally {
      this.children.delete(child);
    }
  }

  /** The host that has just rebooted may have run the API server that we were talking to. */
  private async persist<T>(write: () => Promise<T>): Promise<T> {
    const { interrupted } = this.session;
    for (let failures = 1; ; failures++) {
      try {
        return await write();
      } catch (error) {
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

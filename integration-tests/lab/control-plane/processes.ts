import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';

/** Keeps the last list of ids that it was sent, and kills them when its input closes, however the lab ended. */
const REAPER = 'while read -r line; do pids=$line; done; [ -z "$pids" ] || kill -9 $pids';

export interface Child {
  pid: number;
  logFile: string;
  running: boolean;
  exited: Promise<void>;
  signal(name: NodeJS.Signals): void;
}

/** Starts the lab's programs, each with a log file, and lets none outlive the lab. */
export class Processes {
  private readonly children = new Set<Child>();
  private readonly reaper: ChildProcess;
  private stopped = false;

  constructor(private readonly logDir: string) {
    this.reaper = spawn('sh', ['-c', REAPER], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  }

  start(name: string, command: string, args: string[], env: NodeJS.ProcessEnv = {}): Child {
    if (this.stopped) throw new Error('the lab is stopping');
    const logFile = join(this.logDir, `${name}.log`);
    const log = openSync(logFile, 'a');
    // Detached, so that Ctrl-C reaches only the lab, which then stops them.
    const spawned = spawn(command, args, {
      detached: true,
      stdio: ['ignore', log, log],
      env: { ...process.env, ...env },
    });
    closeSync(log);

    const ended = new Promise((resolve) => spawned.once('exit', resolve).once('error', resolve));
    if (spawned.pid === undefined) throw new Error(`${command} could not be started`);
    const child: Child = {
      pid: spawned.pid,
      logFile,
      running: true,
      signal: (signal) => void spawned.kill(signal),
      exited: ended.then(() => {
        child.running = false;
        this.children.delete(child);
        this.tellReaper();
      }),
    };
    this.children.add(child);
    this.tellReaper();
    return child;
  }

  async stopAll(): Promise<void> {
    this.stopped = true;
    await Promise.all([...this.children].map(kill));
    await new Promise((resolve) => this.reaper.once('exit', resolve).stdin?.end());
  }

  private tellReaper(): void {
    this.reaper.stdin?.write(`${[...this.children].map(({ pid }) => pid).join(' ')}\n`);
  }
}

export function kill(child: Child): Promise<void> {
  child.signal('SIGKILL');
  return child.exited;
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

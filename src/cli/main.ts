import { setMaxListeners } from 'node:events';
import { CommanderError } from 'commander';
import { splitArguments } from './arguments';
import { complete } from './completion';
import { EXIT, type ExitCode, explain } from './errors';
import { createProgram, type Run } from './program';
import { Session } from './session';
import { plainOf } from './terminal';

async function main(words: string[]): Promise<ExitCode> {
  const interrupt = new AbortController();
  const interrupted = interrupt.signal;
  setMaxListeners(0, interrupted);
  let code: ExitCode = EXIT.ok;
  const run: Run = async (options, work) => {
    const session = await Session.open(options, interrupted);
    // Until now there was nothing to tidy up. Only a second Ctrl-C ends the process at once: a hang-up often comes twice.
    process.once('SIGINT', () => interrupt.abort());
    for (const signal of ['SIGTERM', 'SIGHUP']) process.on(signal, () => interrupt.abort());
    code = await work(session);
  };

  try {
    if (words[0] === '__complete') {
      const program = createProgram(run).configureOutput({ writeOut: () => undefined, writeErr: () => undefined });
      console.log((await complete(program, words.slice(1), interrupted)).join('\n'));
    } else {
      const { own, command } = splitArguments(words);
      await createProgram(run, command).parseAsync(own, { from: 'user' });
    }
    return code;
  } catch (error) {
    // commander has printed its own.
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    if (error === interrupted.reason) return EXIT.interrupted;
    console.error(`error: ${plainOf(explain(error))}`);
    return EXIT.trouble;
  }
}

// A reader that has gone, such as `head` or a closed terminal, must not stop a rollout between a command and its result.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

// Watches never end by themselves, so the process has to be ended, once its output is out.
void main(process.argv.slice(2)).then((code) => process.stdout.write('', () => process.exit(code)));

import { hostname } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { version } from '../../package.json';
import { DEFAULT_NAMESPACE } from '../api/ours/installation';
import { parseDuration } from '../core/objects/units';
import { messageOf } from '../kube/errors';
import { activatePlugin } from './commands/activate-plugin';
import { run, type RunOptions } from './commands/run';
import { servePlugin } from './commands/serve-plugin';
import { uninstall } from './commands/uninstall';
import { NAMESPACE_NAME } from './runtime/config';

const LOG_LEVELS = ['debug', 'info', 'warn', 'error'];

function port(text: string): number {
  if (!/^\d{1,5}$/.test(text.trim()) || Number(text) > 65535)
    throw new InvalidArgumentError('It must be a port number, from 0 to 65535.');
  return Number(text);
}

function logLevel(text: string): string {
  const level = text.trim().toLowerCase();
  if (!LOG_LEVELS.includes(level)) throw new InvalidArgumentError(`It must be one of ${LOG_LEVELS.join(', ')}.`);
  return level;
}

function namespace(text: string): string {
  if (NAMESPACE_NAME.test(text.trim())) return text.trim();
  throw new InvalidArgumentError('It must be the name of a namespace: lower-case letters, digits and dashes.');
}

function duration(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw new InvalidArgumentError('It must be a duration with units, such as 90s or 1h30m.');
  return ms;
}

const bindAddress = new Option('--bind-address <address>', 'where to listen; "any" for every interface').default(
  '127.0.0.1',
);

const program = new Command('guest-drain')
  .description("Drains a hosted cluster's worker before its KubeVirt VM goes down.")
  .version(version)
  .enablePositionalOptions()
  .showHelpAfterError('See --help.');

const withCluster = (command: Command): Command =>
  command
    .option(
      '--kubeconfig <file>',
      "the management cluster (default: $KUBECONFIG, ~/.kube/config, or the pod's account)",
    )
    .option('--namespace <name>', 'where guest-drain is installed', namespace, DEFAULT_NAMESPACE)
    .option('--config <file>', "settings in YAML, as in the chart's ConfigMap")
    .option('--identity <name>', "this replica's name in the Lease", `${hostname()}_${process.pid}`)
    .option('--log-level <level>', LOG_LEVELS.join(', '), logLevel, 'info');

withCluster(program)
  .option('--tls-dir <folder>', 'holds tls.crt and tls.key; without it no gates are served')
  .option('--token-file <file>', "holds the secret first segment of the webhooks' paths")
  .addOption(bindAddress)
  .option('--webhook-port <port>', 'the admission webhooks', port, 9443)
  .option('--metrics-port <port>', '/metrics, /healthz and /readyz; 0 picks a free one', port, 8080)
  .allowExcessArguments()
  .action((options: RunOptions) => {
    const [word] = program.args;
    return word === undefined ? run(options) : program.error(`error: there is no command "${word}"`);
  });

program
  .command('serve-plugin')
  .description("serve the console plugin's files")
  .requiredOption('--tls-dir <folder>', 'holds tls.crt and tls.key')
  .option('--dir <folder>', 'the built plugin', join(__dirname, 'plugin'))
  .addOption(bindAddress)
  .option('--port <port>', 'where to serve', port, 9443)
  .option('--follow-tls-profile', "follow the cluster's TLS profile, not the default one")
  .option('--kubeconfig <file>', 'the cluster whose TLS profile is followed')
  .action(servePlugin);

withCluster(program.command('uninstall'))
  .description('remove the gates, stop the controller and give back everything that it holds')
  .option('--timeout <duration>', 'how long to wait for guests to come back', duration, 240_000)
  .action(uninstall);

program
  .command('activate-plugin')
  .description("add the plugin to the console operator's configuration")
  .option('--kubeconfig <file>', 'the management cluster')
  .action(activatePlugin);

// Or "--kubeconfig staging uninstall" would give the flag to the program, and uninstall from the default cluster.
program.hook('preSubcommand', (_, command) => {
  const early = program.options.find((option) => program.getOptionValueSource(option.attributeName()) === 'cli');
  if (early) program.error(`error: ${early.long} must come after "${command.name()}"`);
});

// Watches never end by themselves, so the process has to be ended.
program.parseAsync().then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(`guest-drain: ${messageOf(error)}`);
    process.exit(1);
  },
);

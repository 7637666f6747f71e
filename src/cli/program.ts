import { Command, type Option } from 'commander';
import { version } from '../../package.json';
import { ACTIONS, END_WHEN } from '../api/ours/reasons';
import * as parse from './arguments';
import { check } from './commands/check';
import { endWork } from './commands/end';
import { forceWork } from './commands/force';
import { gather } from './commands/gather';
import { maintainHost } from './commands/host';
import { report, type ReportOptions } from './commands/report';
import { rollOut, type RolloutOptions } from './commands/rollout';
import { showStatus } from './commands/status';
import { maintainVM } from './commands/vm';
import type { ExitCode } from './errors';
import type { CommonOptions, Session } from './session';

/** Connects, and then does the command's work. */
export type Run = (options: CommonOptions, work: (session: Session) => Promise<ExitCode>) => Promise<void>;

const TARGET = 'a host, a VM or a request: NAME, or KIND/NAME with host, vm, rollout, hm or gm';

const EXAMPLES = `
Examples:
  kubectl guest-drain check
  kubectl guest-drain host host-1 --reason "Firmware, CHG-1042"
  kubectl guest-drain end host-1
  kubectl guest-drain rollout firmware -l rack=r1 -- ./update-firmware
  kubectl guest-drain report --since 12h

It exits with 0 if all went well, 1 on trouble, 2 on wrong usage and 130 after Ctrl-C.`;

const endWhen = (): Option =>
  parse.choiceOf(
    '--end-when <when>',
    'Rebooted uncordons a host after its first reboot; Manual waits for "end"',
    END_WHEN,
  );

const withTimeout = (command: Command): Command =>
  command.option(
    '--timeout <duration>',
    'stop following after this long, and fail; the work goes on',
    parse.milliseconds,
  );

const startingWork = (command: Command): Command =>
  withTimeout(command)
    .option('--reason <text>', "why; it is recorded, and tenants' administrators see it", parse.someText)
    .option('--not-before <time>', 'start later, such as 2h or 2027-01-09T08:00:00Z', parse.timeAhead)
    .option('--dry-run', 'only show the plan; fails if it is blocked or unknown')
    .option('--no-follow', 'return as soon as the work has been asked for');

/** `hostCommand` is what followed `--`. */
export function createProgram(run: Run, hostCommand?: string[]): Command {
  const program = new Command('kubectl guest-drain')
    .description(
      "Maintains hosts and worker VMs of hosted clusters, and drains each VM's guest Node before the VM goes down.",
    )
    .version(version)
    .option('--kubeconfig <file>', 'the kubeconfig of the management cluster')
    .option('--context <name>', "the kubeconfig's context to use")
    .option(
      '-n, --namespace <name>',
      'look only in this namespace for VMs, their requests and tenants',
      parse.objectName,
    )
    .option('-A, --all-namespaces', 'look in all of them, as without -n')
    .option('--as <user>', 'act as this user')
    .option('--as-group <group>', 'and as a member of this group; may be repeated', parse.each(String))
    .option(
      '--request-timeout <duration>',
      'how long one call to the server may take (default: 15s)',
      (text) => parse.milliseconds(text) || undefined,
    )
    .option(
      '--controller-namespace <name>',
      'where guest-drain is installed, if that cannot be found',
      parse.objectName,
    )
    .option('-y, --yes', 'go ahead without asking')
    .addHelpText('after', EXAMPLES)
    .configureHelp({ showGlobalOptions: true })
    .exitOverride()
    .hook('preAction', (_, command) => {
      if (hostCommand && command.name() !== 'rollout')
        program.error('error: only "rollout" takes a command after "--"');
    });

  const add = (name: string, summary: string, ...moreFormats: string[]): Command =>
    program
      .command(name)
      .summary(summary)
      .description(summary)
      .addOption(
        parse.choiceOf('-o, --output <format>', 'what to print on standard output', [
          'table',
          'json',
          'yaml',
          ...moreFormats,
        ]),
      );
  /** Hands the command's one argument and its flags to `work`. */
  const perform = <Argument, Options>(
    command: Command,
    work: (session: Session, argument: Argument, options: Options) => Promise<ExitCode>,
  ): Command =>
    command.action(() =>
      run(command.optsWithGlobals(), (session) =>
        work(session, command.processedArgs[0] as Argument, command.opts() as Options),
      ),
    );

  perform(add('check', 'check the install, and whether each tenant could be drained now'), check).argument(
    '[tenant...]',
    'only these HostedClusters',
    parse.each(parse.objectName),
    [],
  );

  perform(startingWork(add('host', 'empty a host, until it is safe to power off')), maintainHost)
    .argument('<name>', 'a Node of the management cluster', parse.objectName)
    .addOption(endWhen());

  perform(startingWork(add('vm', "drain a worker VM's guest, then migrate, restart or stop the VM")), maintainVM)
    .argument('<name>', 'a VirtualMachine', parse.objectName)
    .addOption(
      parse.choiceOf(
        '--action <action>',
        'what follows the drain; Auto, the default, migrates if that is safe',
        ACTIONS,
      ),
    )
    .option('--target-host <name>', 'the host to migrate to', parse.objectName);

  perform(
    startingWork(add('rollout', 'take many hosts through maintenance in turn')),
    (session, name: string | undefined, options: RolloutOptions) =>
      rollOut(session, name, { ...options, command: hostCommand }),
  )
    .usage('[options] [name] [-- command...]')
    .argument('[name]', 'names a new rollout, or one to go on with', parse.objectName)
    .option('-l, --selector <labels>', 'only the hosts with these labels, and not every host', parse.labelSelector)
    .option(
      '--max-concurrent <count>',
      'how many hosts may be out at once, such as 2 or 25% (default: 1)',
      parse.countOrPercentage,
    )
    .option(
      '--window <when>',
      'start hosts only then, such as "Sat,Sun 22:00 8h Europe/Berlin"; may be repeated',
      parse.each(parse.window),
    )
    .option(
      '--skip-host <names>',
      'leave these hosts out; may be repeated',
      parse.each((names) => names.split(',').map(parse.objectName)),
    )
    .option(
      '--skip-blocked-after <duration>',
      'uncordon a host that is blocked this long, and try it again last',
      parse.timeSpan,
    )
    .addOption(endWhen())
    .option('--rerun', 'run the command even for a host on which an earlier run never reported')
    .addHelpText(
      'after',
      `
The command after "--" runs on this machine, without a shell, for each host that is safe to power off. It gets the
host's name in place of {}, or else as its last argument, and in GUEST_DRAIN_HOST. It must return only after the host's
last reboot. If it succeeds the host is put back in service; if it fails the host stays cordoned and the rollout is paused.`,
    );

  perform(withTimeout(add('status', 'show what is under way, or one piece of work in full')), showStatus)
    .argument('[target...]', TARGET)
    .option('-f, --follow', 'follow the work live until it is done');

  perform(withTimeout(add('end', 'put a host or a guest back in service, or cancel work')), endWork)
    .argument('<target...>', TARGET)
    .option('--wait', 'return only when the host or guest is back in service');

  perform(add('force', 'let VMs go without waiting for their guests, and lose the pods on them'), forceWork)
    .argument('<target...>', TARGET)
    .requiredOption('--reason <text>', 'why; it is recorded with your name', parse.someText)
    .option('--dry-run', 'only list what would be lost');

  perform(
    add('report', 'add up what happened to worker VMs, by tenant and by host', 'csv'),
    (session, _, options: ReportOptions) => report(session, options),
  )
    .option('--since <time>', 'such as 12h or 2027-01-09T08:00:00Z (default: 24h, or all of a rollout)', parse.timeAgo)
    .option('--tenant <name>', 'only this HostedCluster', parse.objectName)
    .option('--host <name>', 'only VMs that left this host', parse.objectName)
    .option('--rollout <name>', 'only this rollout', parse.objectName);

  perform(add('gather', 'write an archive for support, with no credential in it'), gather).argument(
    '[file]',
    'where to write it (default: guest-drain-TIME.tar.gz)',
  );

  return program;
}

import type { Command, Option } from 'commander';
import type { KubeObject } from '../api/object';
import { CAPK_MACHINE_LABEL } from '../api/ours/labels';
import { HostRollouts } from '../api/ours/rollouts';
import { HostedClusters } from '../api/upstream/hypershift';
import { Namespaces, Nodes } from '../api/upstream/kubernetes';
import { VirtualMachines } from '../api/upstream/kubevirt';
import { isUnfinished, targetOf } from '../core/records/maintenance';
import { loadKubeconfig } from '../kube/credentials';
import { type CommonOptions, Session } from './session';
import { isUnfinishedRollout, listRequests } from './targets';

/** A shell is waiting. */
const TIMEOUT_MS = 3000;
/** The last line of an answer, as kubectl reads it. */
const DIRECTIVES = { files: ':0', noFiles: ':4' };

type Lookup = (session: Session) => Promise<string[]>;

const namesOf = (objects: KubeObject[]): string[] => objects.map(({ metadata }) => metadata.name);

const hosts: Lookup = ({ client }) => client.list(Nodes).then(namesOf);
const tenants: Lookup = (session) => session.list(HostedClusters).then(namesOf);
const rollouts: Lookup = ({ client }) => client.list(HostRollouts).then(namesOf);
const work: Lookup = async (session) => {
  const requests = await listRequests(session);
  return [
    ...namesOf(requests.rollouts.filter(isUnfinishedRollout)),
    ...[...requests.hosts, ...requests.guests].filter(isUnfinished).map(targetOf),
  ];
};

/** By the name of a command or a flag. */
const LOOKUPS: Partial<Record<string, Lookup>> = {
  check: tenants,
  tenant: tenants,
  host: hosts,
  'target-host': hosts,
  'skip-host': hosts,
  rollout: rollouts,
  status: work,
  end: work,
  force: work,
  vm: (session) => session.list(VirtualMachines, { labelSelector: CAPK_MACHINE_LABEL }).then(namesOf),
  namespace: ({ client }) => client.list(Namespaces).then(namesOf),
};

/** The answer to kubectl's question what may follow. The last word is the one being typed. */
export async function complete(program: Command, words: string[], interrupted: AbortSignal): Promise<string[]> {
  const before = words.slice(0, -1);
  if (before.includes('--')) return [DIRECTIVES.files];
  const [, flag = before.at(-1), typed = words.at(-1) ?? ''] = /^(--[\w-]+)=(.*)$/.exec(words.at(-1) ?? '') ?? [];

  // Parsing leaves the common flags in the program, such as the context to look names up in.
  const isComplete = !program.options.some((option) => takesValue(option, before.at(-1)));
  const { operands } = program.parseOptions(isComplete ? before : before.slice(0, -1));
  const command = program.commands.find((one) => one.name() === operands[0]);
  const options = [...(command?.options ?? []), ...program.options];
  const option = options.find((one) => takesValue(one, flag));
  if (option?.name() === 'kubeconfig' || (!option && command?.name() === 'gather' && !typed.startsWith('-')))
    return [DIRECTIVES.files];

  async function candidates(): Promise<string[]> {
    const common = { ...program.opts<CommonOptions>(), requestTimeout: TIMEOUT_MS };
    if (option?.argChoices) return option.argChoices;
    if (option?.name() === 'context') return loadKubeconfig(common.kubeconfig).contexts.map(({ name }) => name);
    if (!option && typed.startsWith('-')) return options.map(({ long, description }) => `${long}\t${description}`);
    if (!option && !command) return program.commands.map((one) => `${one.name()}\t${one.summary()}`);
    const lookUp = LOOKUPS[(option ?? command)?.name() ?? ''];
    return lookUp ? lookUp(await Session.open(common, interrupted)) : [];
  }
  const found = await candidates().catch(() => []);
  return [...new Set(found.filter((word) => word.startsWith(typed))), DIRECTIVES.noFiles];
}

const takesValue = ({ required, long, short }: Option, word: string | undefined): boolean =>
  required && word !== undefined && (word === long || word === short);

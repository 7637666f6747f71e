import { keyOf, type Ref } from '../../api/object';
import { type GuestMaintenance, GuestMaintenances } from '../../api/ours/maintenance';
import type { Action } from '../../api/ours/reasons';
import { VirtualMachines } from '../../api/upstream/kubevirt';
import { canBeEnded, isScheduled, isUnfinished } from '../../core/records/maintenance';
import { EXIT, type ExitCode } from '../errors';
import { follow } from '../follow';
import { preview } from '../preview';
import { guestPlanScreen, guestsScreen } from '../screens';
import type { Session } from '../session';
import { emitRequest, start, type StartOptions } from './start';

export interface VmOptions extends StartOptions {
  action?: Action;
  targetHost?: string;
}

/** A worker lives in its tenant's control-plane namespace, which is hardly ever the context's. So it is looked for. */
async function findVM(session: Session, name: string): Promise<Ref> {
  const { namespace } = session.options;
  if (namespace) return { namespace, name };
  const vms = (await session.list(VirtualMachines, { fieldSelector: `metadata.name=${name}` })).map(
    ({ metadata }) => metadata,
  );
  const vm = vms.find((one) => vms.length === 1 || one.namespace === session.homeNamespace);
  if (vm) return vm;
  if (vms.length === 0) throw new Error(`There is no VM named ${name}. Check the name with "oc get vm -A".`);
  throw new Error(`"${name}" could be ${vms.map(keyOf).join(' or ')}. Say which with -n.`);
}

export async function maintainVM(session: Session, name: string, options: VmOptions): Promise<ExitCode> {
  const { client, terminal } = session;
  const { action, reason, notBefore, targetHost, timeout } = options;
  const { namespace } = await findVM(session, name);
  const vm = keyOf({ namespace, name });
  const requests = await client.list(GuestMaintenances, {
    namespace,
    fieldSelector: `spec.virtualMachineName=${name}`,
  });
  const earlier = requests.find((one) => canBeEnded(one) && !isScheduled(one));
  // Following other work would pass it off as what was asked for.
  const isTheSame = earlier?.spec.action === (action ?? 'Auto') && earlier.spec.targetHost === targetHost;
  if (isTheSame && !options.dryRun && !notBefore) {
    terminal.show(`VM ${vm} is under maintenance already, by GuestMaintenance ${earlier.metadata.name}.`);
    return options.follow ? followGuest(session, earlier, timeout) : EXIT.ok;
  }

  const spec = { virtualMachineName: name, action, reason, notBefore, targetHost };
  const plan = await preview(session, GuestMaintenances, spec, namespace);
  if (plan.status?.outcome) throw new Error(`Cannot maintain VM ${vm}: ${plan.status.message}`);
  return start(
    session,
    {
      resource: GuestMaintenances,
      plan,
      screen: guestPlanScreen(plan),
      question: `Carry this out on VM ${vm}${notBefore ? ` at ${notBefore}` : ''}?`,
      create: () => client.create(GuestMaintenances, { metadata: { namespace, generateName: `${name}-` }, spec }),
      follow: (request) => followGuest(session, request, timeout),
    },
    options,
  );
}

/** A guest that is held stays so until someone acts, so there is no more to wait for. */
export const isAtRest = (request: GuestMaintenance): boolean =>
  !isUnfinished(request) || (request.status?.phase === 'Held' && canBeEnded(request));

export async function followGuest(session: Session, request: GuestMaintenance, timeoutMs?: number): Promise<ExitCode> {
  const { namespace = '', name } = request.metadata;
  const last = await follow(
    session,
    {
      resource: GuestMaintenances,
      request,
      resume: ['status', `gm/${name}`, '-n', namespace, '--follow'],
      screenOf: (seen) => guestsScreen([seen]),
      isDone: isAtRest,
    },
    timeoutMs,
  );
  emitRequest(session, GuestMaintenances, last);
  const { phase, message = '', trigger } = last.status ?? {};
  if (phase === 'Failed' || phase === 'Cancelled') throw new Error(`${phase}: ${message}`);
  session.terminal.show('', message);
  if (phase === 'Held' && trigger === 'Request')
    session.terminal.show(`To bring the guest back: ${session.commandLine('end', `gm/${name}`, '-n', namespace)}`);
  return EXIT.ok;
}

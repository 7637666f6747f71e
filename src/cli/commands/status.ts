import { type KubeObject, keyOf } from '../../api/object';
import { LEADER_LEASE } from '../../api/ours/installation';
import { Leases } from '../../api/upstream/kubernetes';
import { toList, withoutManagedFields } from '../../core/records/export';
import { isUnfinished } from '../../core/records/maintenance';
import { vmOf } from '../../core/requests/records';
import { ignoring } from '../../kube/errors';
import { EXIT, type ExitCode } from '../errors';
import { SILENT_CONTROLLER } from '../follow';
import { findControllerNamespace, looksSilent } from '../installation';
import { guestsScreen, hostScreen, phaseText, rolloutScreen } from '../screens';
import type { Session } from '../session';
import { findTarget, isUnfinishedRollout, listRequests, type Requests, type Target } from '../targets';
import type { Screen, Text } from '../terminal';
import { followHost } from './host';
import { followRollout } from './rollout';
import { followGuest } from './vm';

export interface StatusOptions {
  follow?: boolean;
  timeout?: number;
}

export async function showStatus(session: Session, words: string[], options: StatusOptions): Promise<ExitCode> {
  const { client, terminal } = session;
  const requests = await listRequests(session);
  const target = words.length > 0 ? findTarget(words, requests) : undefined;
  if (options.follow) return followTarget(session, target, options.timeout);

  const request = target?.rollout ?? target?.host ?? target?.guest;
  const { rollouts, hosts, guests } = requests;
  const active = {
    rollouts: rollouts.filter(isUnfinishedRollout),
    hosts: hosts.filter(isUnfinished),
    guests: guests.filter(isUnfinished),
  };
  const lease = { namespace: await findControllerNamespace(session), name: LEADER_LEASE };
  if (looksSilent(await client.find(Leases, lease).catch(ignoring(403)))) terminal.show(SILENT_CONTROLLER);

  if (terminal.isForPrograms)
    terminal.emit(request ? withoutManagedFields(request) : toList(target?.guests ?? Object.values(active).flat()));
  else terminal.show(...(target ? targetScreen(target, requests) : overviewScreen(active)));
  return EXIT.ok;
}

function followTarget(session: Session, target: Target | undefined, timeout?: number): Promise<ExitCode> {
  if (target?.rollout) return followRollout(session, target.rollout, { timeout });
  if (target?.host) return followHost(session, target.host, timeout);
  if (target?.guest) return followGuest(session, target.guest, timeout);
  throw new Error(
    target
      ? `No HostMaintenance is emptying ${target.id}, so follow one of its VMs instead.`
      : '--follow needs the name of a host, a VM or a request.',
  );
}

function overviewScreen({ rollouts, hosts, guests }: Requests): Screen {
  const row = (
    subject: string,
    kind: string,
    { metadata, status }: KubeObject & { status?: { phase?: string; message?: string } },
  ): Text[] => [subject, `${kind}/${metadata.name}`, phaseText(status?.phase), status?.message ?? ''];
  const rows = [
    ...rollouts.map((one) => row(`${one.status?.hosts?.length ?? 0} hosts`, 'rollout', one)),
    ...hosts.map((one) => row(one.spec.nodeName, 'hm', one)),
    ...guests.map((one) => row(keyOf(vmOf(one)), 'gm', one)),
  ];
  return [
    rows.length > 0 ? { head: ['HOST OR VM', 'REQUEST', 'PHASE', 'STATUS'], rows } : 'No maintenance is under way.',
  ];
}

function targetScreen({ rollout, host, guest, guests }: Target, { hosts }: Requests): Screen {
  const request = rollout ?? host ?? guest;
  const facts = {
    Request: request && `${request.kind} ${keyOf(request.metadata)}`,
    Reason: request?.spec.reason,
    'Asked for by': request?.status?.requester,
    Created: request?.metadata.creationTimestamp,
    Status: request?.status?.message,
  };
  const pods = guest?.status?.remainingPods ?? [];
  return [
    ...(rollout
      ? rolloutScreen(rollout, ({ maintenance }) => hosts.find(({ metadata }) => metadata.name === maintenance))
      : []),
    { head: ['HOST', 'PHASE'], rows: rollout?.status?.hosts?.map(({ name, phase }) => [name, phaseText(phase)]) ?? [] },
    ...(host ? hostScreen(host) : []),
    ...(rollout || host ? [] : guestsScreen(guest ? [guest] : guests)),
    { head: ['POD', 'WAITING FOR'], rows: pods.map((pod) => [keyOf(pod), pod.waitingFor]) },
    '',
    { rows: Object.entries(facts).flatMap(([term, value]) => (value ? [[`${term}:`, value]] : [])) },
  ];
}

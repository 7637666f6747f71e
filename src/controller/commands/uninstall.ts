import { once } from 'node:events';
import { isDeleting, keyOf } from '../../api/object';
import { CONTROLLER, LEADER_LEASE, REQUESTS_WEBHOOK, GATES } from '../../api/ours/installation';
import {
  type GuestMaintenance,
  GuestMaintenances,
  type HostMaintenance,
  HostMaintenances,
} from '../../api/ours/maintenance';
import { Deployments, Leases, type Pod, Webhooks } from '../../api/upstream/kubernetes';
import { hasTakenEffect } from '../../core/objects/holds';
import { isNodeReady } from '../../core/objects/nodes';
import { isFinished } from '../../core/objects/pods';
import { isForHost } from '../../core/records/maintenance';
import { causeOf, hasFinalizer, isOver } from '../../core/requests/records';
import { isSpare } from '../../core/spares/pool';
import { reachabilityMarks } from '../../core/tenants/reachability';
import { type Client, pathOf } from '../../kube/client';
import { ignoring } from '../../kube/errors';
import { evenIfStale } from '../../kube/staleness';
import { protectionMarks } from '../admission/protection';
import { followMaintenances } from '../guests';
import { followNotices, isAnnounced } from '../guests/notices';
import { followSpares } from '../guests/spares';
import { releaseStoppedVMs } from '../guests/stopped';
import { runHosts } from '../hosts';
import { releasePools } from '../pools';
import { runRollouts } from '../rollouts';
import { awaitRolloutsOver, endRollouts } from '../rollouts/release';
import { awaitNone } from '../runtime/await-none';
import { loadConfig } from '../runtime/config';
import type { Context } from '../runtime/context';
import { allOf } from '../runtime/all-of';
import { setPluginActive } from './activate-plugin';
import { createReplica, type ReplicaOptions } from './replica';

export interface UninstallOptions extends ReplicaOptions {
  config?: string;
  timeout: number;
}

/** Takes the controller's place and ends every request, so it works even if the controller is dead. Safe to repeat. */
export async function uninstall(options: UninstallOptions): Promise<void> {
  const { namespace } = options;
  const done = new AbortController();
  const config = loadConfig(options.config);
  const { context, unfenced: client, election } = await createReplica(options, config, done.signal);
  const { log, management } = context;

  // One limit for all the waiting, so that the command gives up, and says why, before Helm does.
  const deadline = Date.now() + options.timeout;

  await checkNamespace(client, namespace);
  // Gates that fail closed must never outlive what answers them.
  for (const webhooks of [GATES, REQUESTS_WEBHOOK]) await client.delete(Webhooks, webhooks);
  const scale = `${pathOf(Deployments, { namespace, name: CONTROLLER })}/scale`;
  await client.request('PATCH', scale, { spec: { replicas: 0 } }).catch(ignoring(404));
  log.info('the gates are removed, and the controller is stopping');

  await awaitNone(deadline, () =>
    management.all.filter(({ synced }) => !synced).map(({ resource }) => `the list of ${resource.plural}`),
  );
  // A replica that has not been told to stop would lead again after us.
  await awaitNone(deadline, () => replicasIn(namespace, context).map(({ metadata }) => `pod ${metadata.name} to stop`));
  const leading = election.run(done.signal, async (term) => {
    log.info('leading');
    await once(term, 'abort');
    if (!done.signal.aborted) throw new Error('the leader Lease was lost. Run this again.');
  });
  // It is awaited below, and may fail before that.
  leading.catch(() => undefined);
  await awaitNone(deadline, () => (election.isLeading ? [] : [`the Lease in namespace ${namespace}`]));

  const work = allOf([endMaintenances(context, deadline), evenIfStale(() => releasePools(context, deadline))]);
  await allOf<unknown>([work.finally(() => done.abort()), leading]);

  await client.delete(Leases, { namespace, name: LEADER_LEASE });
  await setPluginActive(client, false);
  log.info('everything has been given back');
}

/** With another namespace's Lease, this would lead beside the running controller. */
async function checkNamespace(client: Client, namespace: string): Promise<void> {
  const gates = await client.find(Webhooks, GATES);
  const home = gates?.webhooks?.[0]?.clientConfig.service?.namespace ?? namespace;
  if (home !== namespace) throw new Error(`it is installed in namespace ${home}; pass --namespace=${home}`);
}

const replicasIn = (namespace: string, { management }: Context): Pod[] =>
  management.pods
    .list()
    .filter((pod) => pod.metadata.namespace === namespace && !isDeleting(pod) && !isFinished(pod))
    .filter(({ metadata }) => metadata.labels?.['app.kubernetes.io/component'] === 'controller');

async function endMaintenances(context: Context, deadline: number): Promise<void> {
  const { client, management } = context;
  // Or each host that is given back would make way for the next.
  await endRollouts(context, deadline);
  evenIfStale(() => {
    runRollouts(context);
    runHosts(context);
    followMaintenances(context);
    followSpares(context);
    followNotices(context);
  });

  await awaitNone(deadline, async () => {
    const left: string[] = [];
    for (const metadata of [protectionMarks(false), reachabilityMarks(undefined)]) {
      for (const namespace of management.namespaces.list().filter((one) => !hasTakenEffect({ metadata }, one))) {
        await management.namespaces.patch(namespace, { metadata }).catch(ignoring(404, 409));
        left.push(`the labels of namespace ${namespace.metadata.name}`);
      }
    }
    return left;
  });

  await awaitNone(deadline, async () => {
    const left = unfinished(context);
    for (const request of left.filter((one) => needsDeleting(one, context))) {
      const { namespace, name, uid } = request.metadata;
      await client.delete(namespace ? GuestMaintenances : HostMaintenances, { namespace, name, uid });
    }
    const spares = management.nodePools.list().filter((pool) => isSpare(pool) && !isDeleting(pool));
    return [
      ...left.map(({ metadata, status }) => `${keyOf(metadata)} (${status?.message})`),
      ...spares.map(({ metadata }) => `the spare guest of NodePool ${keyOf(metadata)}`),
    ];
  });
  await awaitRolloutsOver(context, deadline);
  await awaitNone(deadline, () => releaseStoppedVMs(context));
  await awaitNone(deadline, () =>
    management.machines
      .list()
      .filter(isAnnounced)
      .map(({ metadata }) => `the notice on the guest of Machine ${keyOf(metadata)}`),
  );
}

/** Finished records are the users' own, and stay. */
const unfinished = ({ management }: Context): (HostMaintenance | GuestMaintenance)[] => [
  ...management.hostMaintenances
    .list()
    .filter((request) => (!isDeleting(request) && request.status?.phase !== 'Ended') || hasFinalizer(request)),
  ...management.unfinishedMaintenances().filter((one) => !isOver(one) || one.spec.dryRun || hasFinalizer(one)),
];

/** One that is ending already is left to become a record, unless it would wait for a host that is off. */
function needsDeleting(request: HostMaintenance | GuestMaintenance, { management }: Context): boolean {
  if (isDeleting(request)) return false;
  if (!isForHost(request)) {
    const givesBack = request.spec.ended === true || causeOf(request).trigger === 'SpareRemoval';
    return !givesBack && (request.spec.dryRun || !isOver(request));
  }
  const { spec, status } = request;
  const isEnding = spec.ended === true || status?.endedAt !== undefined;
  return status?.phase !== 'Ended' && !(isEnding && isNodeReady(management.nodes.get({ name: spec.nodeName })));
}

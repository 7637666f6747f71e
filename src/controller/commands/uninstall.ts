import { setTimeout } from 'node:timers/promises';
import { Deployments, Leases, type Pod } from '../../api/kubernetes';
import { FINALIZER, LEADER_LEASE, PROTECTED_LABEL } from '../../api/labels';
import {
  type GuestMaintenance,
  GuestMaintenances,
  type HostMaintenance,
  HostMaintenances,
} from '../../api/maintenance';
import { isDeleting, keyOf } from '../../api/object';
import { isFinished } from '../../core/pods';
import { isActive } from '../../core/records';
import { type Client, pathOf } from '../../kube/client';
import { ignoring } from '../../kube/errors';
import { loadConfig } from '../config';
import type { Context } from '../context';
import { followMaintenances } from '../guests';
import { runHosts } from '../hosts';
import { releasePools } from '../pools';
import { GATES, Webhooks } from '../telemetry/off-switch';
import { setPluginActive } from './activate-plugin';
import { createReplica, type ReplicaOptions } from './replica';

export interface UninstallOptions extends ReplicaOptions {
  config?: string;
  timeout: number;
}

const CHECK_MS = 250;

/** Takes the controller's place and ends every request, so it works even if the controller is dead. Safe to repeat. */
export async function uninstall(options: UninstallOptions): Promise<void> {
  const { namespace } = options;
  const done = new AbortController();
  const config = loadConfig(options.config);
  const { context, unfenced: client, election, synced } = await createReplica(options, config, done.signal);
  const { log } = context;

  // One limit for all the waiting, so that the command gives up, and says why, before Helm does.
  const timeUp = setTimeout(options.timeout);
  const inTime = (work: Promise<void>, awaited: () => string): Promise<void> =>
    Promise.race([
      work,
      timeUp.then(() => Promise.reject(new Error(`gave up waiting for ${awaited()}. Clear that and run this again.`))),
    ]);

  await checkNamespace(client, namespace);
  // Gates that fail closed must never outlive what answers them.
  for (const webhooks of [GATES, { name: 'guest-drain-requests' }]) await client.delete(Webhooks, webhooks);
  const scale = `${pathOf(Deployments, { namespace, name: 'guest-drain-controller' })}/scale`;
  await client.request('PATCH', scale, { spec: { replicas: 0 } }).catch(ignoring(404));
  log.info('the gates are removed, and the controller is stopping');

  await inTime(synced, () => 'the management cluster to be listed');
  await inTime(replicasStopped(context, namespace), () => "the controller's pods to stop");

  let work: Promise<void> | undefined;
  const leading = election.run(done.signal, () => {
    work = allOf([endMaintenances(context), releasePools(context)]);
    void work.catch(() => undefined).then(() => done.abort());
  });
  await inTime(leading, () =>
    work ? describe(unfinished(context)) || 'pools and moves to be released' : `the Lease in namespace ${namespace}`,
  );
  await work;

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

/** A replica that has not been told to stop would lead again after us. */
async function replicasStopped({ fleet }: Context, namespace: string): Promise<void> {
  const isReplica = (pod: Pod): boolean =>
    pod.metadata.namespace === namespace &&
    pod.metadata.labels?.['app.kubernetes.io/component'] === 'controller' &&
    !isDeleting(pod) &&
    !isFinished(pod);
  while (fleet.pods.list().some(isReplica)) await setTimeout(CHECK_MS);
}

/** One failure does not cut the other work short. */
async function allOf(work: Promise<void>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}

async function endMaintenances(context: Context): Promise<void> {
  const { client, fleet } = context;
  runHosts(context);
  followMaintenances(context);

  for (const { metadata } of fleet.namespaces.list().filter(({ metadata }) => metadata.labels?.[PROTECTED_LABEL])) {
    await client.patch(fleet.namespaces.resource, metadata, { metadata: { labels: { [PROTECTED_LABEL]: null } } });
  }

  for (let left = unfinished(context); left.length > 0; left = unfinished(context)) {
    for (const request of left.filter((one) => !isDeleting(one))) {
      const { namespace, name, uid } = request.metadata;
      await client.delete(namespace ? GuestMaintenances : HostMaintenances, { namespace, name, uid });
    }
    await setTimeout(CHECK_MS);
  }
}

/** Finished records are the users' own, and stay. */
const unfinished = ({ fleet }: Context): (HostMaintenance | GuestMaintenance)[] => [
  ...fleet.hostMaintenances
    .list()
    .filter((request) => !isDeleting(request) || request.metadata.finalizers?.includes(FINALIZER)),
  ...fleet
    .unfinishedMaintenances()
    .filter((one) => isActive(one) || one.spec.dryRun || one.metadata.finalizers?.includes(FINALIZER)),
];

const describe = (requests: (HostMaintenance | GuestMaintenance)[]): string =>
  requests.map(({ metadata, status }) => `${keyOf(metadata)} (${status?.message})`).join('; ');

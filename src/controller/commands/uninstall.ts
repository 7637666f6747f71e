import { setTimeout } from 'node:timers/promises';
import { Deployments, Leases } from '../../api/kubernetes';
import { FINALIZER, LEADER_LEASE, PROTECTED_LABEL } from '../../api/labels';
import {
  type GuestMaintenance,
  GuestMaintenances,
  type HostMaintenance,
  HostMaintenances,
} from '../../api/maintenance';
import { isDeleting, keyOf, resource } from '../../api/object';
import { isFinished } from '../../core/pods';
import { isActive } from '../../core/records';
import { pathOf } from '../../kube/client';
import { ignoring } from '../../kube/errors';
import { loadConfig } from '../config';
import type { Context } from '../context';
import { followMaintenances } from '../guests';
import { runHosts } from '../hosts';
import { releasePools } from '../pools';
import { setPluginActive } from './activate-plugin';
import { createReplica, type ReplicaOptions } from './replica';

export interface UninstallOptions extends ReplicaOptions {
  config?: string;
  timeout: number;
}

const Webhooks = resource('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration');
const CHECK_MS = 250;

/** Takes the controller's place and ends every request, so it works even if the controller is dead. Safe to repeat. */
export async function uninstall(options: UninstallOptions): Promise<void> {
  const { namespace } = options;
  const done = new AbortController();
  const config = loadConfig(options.config);
  const { context, unfenced: client, election, synced } = await createReplica(options, config, done.signal);
  const { log } = context;

  // First of all: gates that fail closed must never outlive what answers them.
  for (const name of ['guest-drain-gates', 'guest-drain-requests']) await client.delete(Webhooks, { name });
  const scale = `${pathOf(Deployments, { namespace, name: 'guest-drain-controller' })}/scale`;
  await client.request('PATCH', scale, { spec: { replicas: 0 } }).catch(ignoring(404));
  log.info('the gates are removed, and the controller is stopping');

  // Counted from here, so that the command gives up, and says why, before Helm does.
  const deadline = Date.now() + options.timeout;
  await synced;
  // A replica that has not been told to stop would lead again after us.
  while (Date.now() < deadline && hasReplicas(context, namespace)) await setTimeout(CHECK_MS);

  let work = Promise.resolve();
  await election.run(done.signal, () => {
    work = allOf([endMaintenances(context, deadline), releasePools(context)]);
    void work.catch(() => undefined).then(() => done.abort());
  });
  await work;

  await client.delete(Leases, { namespace, name: LEADER_LEASE });
  await setPluginActive(client, false);
  log.info('everything has been given back');
}

const hasReplicas = ({ fleet }: Context, namespace: string): boolean =>
  fleet.pods
    .list()
    .filter((pod) => pod.metadata.namespace === namespace && !isDeleting(pod) && !isFinished(pod))
    .some(({ metadata }) => metadata.labels?.['app.kubernetes.io/component'] === 'controller');

/** One failure does not cut the other work short. */
async function allOf(work: Promise<void>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}

async function endMaintenances(context: Context, deadline: number): Promise<void> {
  const { client, fleet } = context;
  runHosts(context);
  followMaintenances(context);

  for (const { metadata } of fleet.namespaces.list().filter(({ metadata }) => metadata.labels?.[PROTECTED_LABEL])) {
    await client.patch(fleet.namespaces.resource, metadata, { metadata: { labels: { [PROTECTED_LABEL]: null } } });
  }

  for (let left = unfinished(context); left.length > 0; left = unfinished(context)) {
    if (Date.now() > deadline)
      throw new Error(
        `not everything could be given back in time. Run this again once these are cleared: ${describe(left)}`,
      );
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

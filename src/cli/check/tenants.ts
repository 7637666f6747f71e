import pMap from 'p-map';
import { keyOf, type Ref } from '../../api/object';
import { SETTINGS_CONFIG_MAP } from '../../api/ours/installation';
import { CAPK_MACHINE_LABEL } from '../../api/ours/labels';
import { type GuestMaintenance, GuestMaintenances, MaintenancePolicies } from '../../api/ours/maintenance';
import { HybridNodePools } from '../../api/ours/pools';
import { controlPlaneNamespaceOf, type HostedCluster } from '../../api/upstream/hypershift';
import { ConfigMaps, Namespaces } from '../../api/upstream/kubernetes';
import { VirtualMachines } from '../../api/upstream/kubevirt';
import { needsAPerson } from '../../core/requests/findings';
import { plural } from '../../core/requests/messages';
import { hasExternalInfrastructure } from '../../core/tenants/guest';
import { DEFAULT_POLICY, effectivePolicy } from '../../core/tenants/policy';
import { isGated, WATCH_LOST_ANNOTATION } from '../../core/tenants/protection';
import { ignoring } from '../../kube/errors';
import { explain } from '../errors';
import { outlookOf, preview } from '../preview';
import type { Session } from '../session';
import { type Finding, note, ok, orUnknown, type Result, trouble, unknown } from './findings';

/** Previews share the controller with real drains. */
const PREVIEWS_AT_ONCE = 4;

export interface Site {
  session: Session;
  controllerNamespace: string;
  /** False if the install's checks have shown that a preview would only time out. */
  canPreview: boolean;
}

async function workersOf(tenant: HostedCluster, { client }: Session): Promise<Ref[]> {
  const { namespace, name } = tenant.metadata;
  const native = await client.list(VirtualMachines, {
    namespace: controlPlaneNamespaceOf(tenant),
    labelSelector: CAPK_MACHINE_LABEL,
  });
  const pools = (await client.list(HybridNodePools, { namespace }).catch(ignoring(404))) ?? [];
  const members = pools
    .filter(({ spec }) => spec.clusterName === name && !spec.dryRun)
    .flatMap(({ status }) => status?.members ?? []);
  return [...native.map(({ metadata }) => metadata), ...members.flatMap(({ vm }) => vm ?? [])];
}

async function checkProtection(
  tenant: HostedCluster,
  workers: Ref[],
  { session: { client }, controllerNamespace }: Site,
): Promise<Result> {
  const settings = await client.get(ConfigMaps, { namespace: controllerNamespace, name: SETTINGS_CONFIG_MAP });
  const defaults = effectivePolicy(DEFAULT_POLICY, JSON.parse(settings.data?.policyDefaults ?? '{}'));
  const { protection } = effectivePolicy(defaults, (await client.find(MaintenancePolicies, tenant.metadata))?.spec);
  const enable = 'To protect them, set "protection: Enabled" in its MaintenancePolicy.';
  if (protection === 'Observe')
    return note('Its VMs are only observed: none is held, and each that goes down leaves a record.', enable);
  if (protection === 'Disabled') return note('Protection is switched off, so its VMs go down undrained.', enable);

  for (const name of new Set(workers.map(({ namespace = '' }) => namespace))) {
    const namespace = await client.get(Namespaces, { name });
    if (!isGated(namespace))
      return trouble(
        `Nothing holds the VMs in namespace ${name}.`,
        "Clear the install's trouble above, or read the controller's log.",
      );
    if (namespace.metadata.annotations?.[WATCH_LOST_ANNOTATION])
      return trouble(
        'The controller cannot watch the cluster, so it holds every VM and drains none.',
        "Read the controller's log.",
      );
  }
  return ok('Its VMs are held until their guests are drained.');
}

/** A VM that is under maintenance refuses a preview, and its real request says more than one would. */
async function planFor({ namespace, name }: Ref, session: Session): Promise<GuestMaintenance> {
  const plan = await preview(session, GuestMaintenances, { virtualMachineName: name }, namespace);
  const { reason, detail = '' } = plan.status?.outcome ?? {};
  return (
    (reason === 'AlreadyUnderMaintenance' &&
      (await session.client.find(GuestMaintenances, { namespace, name: detail }))) ||
    plan
  );
}

const unreachableIn = ({ status }: GuestMaintenance): string | undefined =>
  status?.blockers?.find(({ reason }) => reason === 'TenantUnreachable')?.message;

function judgeDrain(plan: GuestMaintenance): Result {
  const { outcome, message = '', blockers = [], treatment } = plan.status ?? {};
  const vm = `VM ${plan.spec.virtualMachineName}`;
  // Stopped, or not joined yet: there is nothing on it to lose.
  if (outcome && plan.spec.dryRun) return note(`${vm} needs no drain. ${message}`);
  switch (outlookOf(plan)) {
    case 'Blocked':
      return trouble(
        `The drain of ${vm} would not finish.`,
        blockers
          .filter(needsAPerson)
          .map((one) => one.message)
          .join(' '),
      );
    case 'Unknown':
      return unknown(`Cannot tell for ${vm}. ${message}`);
    case 'Waits':
      return note(`The drain of ${vm} would wait at first. ${blockers[0]?.message}`);
    case 'Clear':
      if (!plan.spec.dryRun) return note(`${vm} is under maintenance. ${message}`);
      return treatment?.drainFirst ? ok('') : note(`${vm} would migrate with its pods, and not be drained. ${message}`);
  }
}

/** A preview of each guest is the controller's own try at the tenant, and so shows both of these. */
async function checkDrains(
  tenant: HostedCluster,
  workers: Ref[],
  { session, canPreview }: Site,
): Promise<[string, Result][]> {
  if (!canPreview)
    return [['drains', unknown('The controller cannot be asked.', "Clear the install's trouble above.")]];
  // Going on after an error lets every preview be deleted.
  const plans = await pMap(workers, (vm) => planFor(vm, session), {
    concurrency: PREVIEWS_AT_ONCE,
    stopOnError: false,
  });
  const unreachable = plans.map(unreachableIn).find(Boolean);
  if (unreachable) {
    const remedy = `Check the kube-apiserver pods, and any NetworkPolicy, in namespace ${controlPlaneNamespaceOf(tenant)}.`;
    return [
      ['reachable', trouble(unreachable, remedy)],
      ['drains', unknown('No guest can be drained, or looked at, until the tenant answers.')],
    ];
  }

  const results = plans.map(judgeDrain);
  const clear = results.filter(({ verdict }) => verdict === 'OK').length;
  const wasReached = plans.some((plan) => plan.spec.dryRun && !plan.status?.outcome && outlookOf(plan) !== 'Unknown');
  const drains = [
    ...(clear > 0 ? [ok(`A drain would finish on ${clear} of ${plural(workers.length, 'guest')}.`)] : []),
    ...results.filter(({ verdict }) => verdict !== 'OK'),
  ];
  return [
    [
      'reachable',
      wasReached ? ok("The controller reaches the tenant's API server.") : note('No guest is free to try this on.'),
    ],
    ...drains.map((result): [string, Result] => ['drains', result]),
  ];
}

async function resultsOf(tenant: HostedCluster, site: Site): Promise<[string, Result][]> {
  if (hasExternalInfrastructure(tenant))
    return [['protected', note('Its VMs run on another cluster, where nothing holds them.')]];
  const workers = await workersOf(tenant, site.session);
  if (workers.length === 0) return [['protected', ok('It has no worker VMs, so there is nothing to protect.')]];
  const protection = await orUnknown(checkProtection(tenant, workers, site));
  const drains = await checkDrains(tenant, workers, site).catch((error: unknown): [string, Result][] => [
    ['drains', unknown(explain(error))],
  ]);
  return [['protected', protection], ...drains];
}

export async function checkTenant(tenant: HostedCluster, site: Site): Promise<Finding[]> {
  const results = await resultsOf(tenant, site).catch((error: unknown): [string, Result][] => [
    ['protected', unknown(explain(error))],
  ]);
  return results.map(([check, result]) => ({ subject: keyOf(tenant.metadata), check, ...result }));
}

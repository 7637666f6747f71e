import type { HostedCluster } from '../api/hypershift';
import type { Namespace } from '../api/kubernetes';
import { GATES_REMOVED_ANNOTATION, PROTECTED_LABEL } from '../api/labels';
import type { MaintenancePolicy } from '../api/maintenance';
import { toConditions, type Verdict } from '../core/conditions';
import { hasTakenEffect, type HoldPatch } from '../core/holds';
import { needsGates, protectionOf, WATCH_LOST_ANNOTATION } from '../core/protection';
import { evenIfStale, WatchLostError } from '../kube/staleness';
import { saveStatus } from '../kube/writes';
import { type Context, worldOf } from './context';
import { allOf, startLoop } from './loop';
import type { OffSwitch } from './off-switch';

/** Most broken watches are back sooner, and telling every namespace and policy of them would be a burst of writes. */
const LOST_WATCH_NEWS_MS = 2000;

/** What ails the gates of every namespace. */
interface GateTrouble {
  isSwitchedOff?: boolean;
  lostWatch?: string;
}

/** Labels the namespaces that the gates guard, and tells each policy whether it is in force. */
export function runProtection(context: Context, offSwitch: OffSwitch): void {
  const { fleet, signal } = context;
  const loop = startLoop(context, 'protection', async () => {
    const lostWatch = unlessWatchLost<string | undefined>(() => void fleet.checkGates(), String);
    const trouble = { isSwitchedOff: offSwitch.isThrown(), lostWatch };
    // Both are written with the version that was seen, so a stale one changes nothing.
    const [namespaces, policies] = evenIfStale(() => [fleet.namespaces.list(), fleet.policies.list()] as const);
    await allOf([
      ...namespaces.map((namespace) => labelNamespace(namespace, trouble, context)),
      ...policies.map((policy) => reportPolicy(policy, trouble, context)),
    ]);
    return undefined;
  });

  const wake = (): void => loop.add('all');
  fleet.namespaces.onChange(wake);
  fleet.policies.onChange(wake);
  fleet.health.addEventListener('change', () => loop.add('all', LOST_WATCH_NEWS_MS), { signal });
  offSwitch.onChange(wake, signal);
  for (const cache of [fleet.tenants, fleet.hybridPools]) {
    cache.onChange(
      (object, previous, deleted) =>
        (deleted || object.metadata.generation !== previous?.metadata.generation) && wake(),
    );
  }
  wake();
}

function unlessWatchLost<T>(decide: () => T, otherwise: (lostWatch: string) => T): T {
  try {
    return decide();
  } catch (error) {
    if (!(error instanceof WatchLostError)) throw error;
    return otherwise(error.message);
  }
}

/** The label stays through the off switch, so that gates which come back guard at once. */
export const protectionMarks = (isProtected: boolean, trouble: GateTrouble = {}): HoldPatch['metadata'] => ({
  labels: { [PROTECTED_LABEL]: isProtected ? 'true' : null },
  annotations: {
    [GATES_REMOVED_ANNOTATION]: isProtected && trouble.isSwitchedOff ? 'true' : null,
    [WATCH_LOST_ANNOTATION]: isProtected && trouble.lostWatch ? 'true' : null,
  },
});

function isToBeProtected(name: string, context: Context): boolean {
  const { fleet, config } = context;
  const poolOwners = (): HostedCluster[] =>
    fleet
      .poolsWithVMsIn(name)
      .filter(({ spec }) => !spec.dryRun)
      .flatMap(
        ({ metadata, spec }) => fleet.tenants.get({ namespace: metadata.namespace, name: spec.clusterName }) ?? [],
      );
  const isCandidate =
    fleet.tenantsWithControlPlaneIn(name).length > 0 || config.pools.virtualMachines.namespaces.includes(name);
  return isCandidate && needsGates(name, poolOwners, worldOf(context));
}

async function labelNamespace(namespace: Namespace, trouble: GateTrouble, context: Context): Promise<void> {
  const { name, labels } = namespace.metadata;
  const metadata = unlessWatchLost(
    () => protectionMarks(isToBeProtected(name, context), trouble),
    (lostWatch) => protectionMarks(labels?.[PROTECTED_LABEL] === 'true', { ...trouble, lostWatch }),
  );
  if (!hasTakenEffect({ metadata }, namespace)) await context.fleet.namespaces.patch(namespace, { metadata });
}

const cannotTell = (lostWatch: string): Verdict => ({
  holds: undefined,
  reason: 'WatchLost',
  message: `The gates hold every VM, and no guest is drained, until the controller can watch ${lostWatch}`,
});

async function reportPolicy(policy: MaintenancePolicy, trouble: GateTrouble, context: Context): Promise<void> {
  const { policies, tenants, hybridPools } = context.fleet;
  const world = worldOf(context);
  const verdict = unlessWatchLost(() => {
    const tenant = tenants.get(policy.metadata);
    const wanted = protectionOf(tenant, world, trouble.isSwitchedOff);
    // Only its pools say which VMs are such a tenant's.
    if (wanted.holds && tenant?.spec.platform.type !== 'KubeVirt') hybridPools.checkHealth();
    return wanted.holds && trouble.lostWatch ? cannotTell(trouble.lostWatch) : wanted;
  }, cannotTell);
  const conditions = toConditions(policy, { Protected: verdict }, world.now);
  await saveStatus(policies, policy, { observedGeneration: policy.metadata.generation, conditions });
}

import { GATES_REMOVED_ANNOTATION, PROTECTED_LABEL } from '../../api/ours/labels';
import type { MaintenancePolicy } from '../../api/ours/maintenance';
import type { HostedCluster } from '../../api/upstream/hypershift';
import type { Namespace } from '../../api/upstream/kubernetes';
import { hasTakenEffect, type HoldPatch } from '../../core/objects/holds';
import { toConditions, type Verdict } from '../../core/requests/conditions';
import { isLabelledProtected, needsGates, protectionOf, WATCH_LOST_ANNOTATION } from '../../core/tenants/protection';
import { reachabilityOf, reachableVerdict } from '../../core/tenants/reachability';
import { evenIfStale, WatchLostError } from '../../kube/staleness';
import { saveStatus } from '../../kube/writes';
import { type Context, snapshotOf } from '../runtime/context';
import { allOf } from '../runtime/all-of';
import { startLoop } from '../runtime/loop';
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
  const { management, signal } = context;
  const loop = startLoop(context, { name: 'protection', keys: () => ['all'] }, async () => {
    const lostWatch = unlessWatchLost<string | undefined>(() => void management.checkGates(), String);
    const trouble = { isSwitchedOff: offSwitch.isThrown(), lostWatch };
    // Both are written with the version that was seen, so a stale one changes nothing.
    const [namespaces, policies] = evenIfStale(
      () => [management.namespaces.list(), management.policies.list()] as const,
    );
    await allOf([
      ...namespaces.map((namespace) => labelNamespace(namespace, trouble, context)),
      ...policies.map((policy) => reportPolicy(policy, trouble, context)),
    ]);
    return undefined;
  });

  const wake = (): void => loop.add('all');
  management.namespaces.onChange(wake);
  management.policies.onChange(wake);
  management.health.addEventListener('change', () => loop.add('all', LOST_WATCH_NEWS_MS), { signal });
  offSwitch.onChange(wake, signal);
  for (const cache of [management.tenants, management.hybridPools]) {
    cache.onChange(
      (object, previous, deleted) =>
        (deleted || object.metadata.generation !== previous?.metadata.generation) && wake(),
    );
  }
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
  const { management, config } = context;
  const poolOwners = (): HostedCluster[] =>
    management
      .poolsWithVMsIn(name)
      .filter(({ spec }) => !spec.dryRun)
      .flatMap(
        ({ metadata, spec }) => management.tenants.get({ namespace: metadata.namespace, name: spec.clusterName }) ?? [],
      );
  const isCandidate =
    management.tenantsWithControlPlaneIn(name).length > 0 || config.pools.virtualMachines.namespaces.includes(name);
  return isCandidate && needsGates(name, poolOwners, snapshotOf(context));
}

async function labelNamespace(namespace: Namespace, trouble: GateTrouble, context: Context): Promise<void> {
  const { name } = namespace.metadata;
  const metadata = unlessWatchLost(
    () => protectionMarks(isToBeProtected(name, context), trouble),
    (lostWatch) => protectionMarks(isLabelledProtected(namespace), { ...trouble, lostWatch }),
  );
  if (!hasTakenEffect({ metadata }, namespace)) await context.management.namespaces.patch(namespace, { metadata });
}

const cannotTell = (lostWatch: string): Verdict => ({
  holds: undefined,
  reason: 'WatchLost',
  message: `Every protected VM is held, and no guest is drained, until the controller can watch ${lostWatch}`,
});

async function reportPolicy(policy: MaintenancePolicy, trouble: GateTrouble, context: Context): Promise<void> {
  const { policies, tenants, hybridPools } = context.management;
  const snapshot = snapshotOf(context);
  const verdict = unlessWatchLost(() => {
    const tenant = tenants.get(policy.metadata);
    const wanted = protectionOf(tenant, snapshot, trouble.isSwitchedOff);
    // Only its pools say which VMs are such a tenant's.
    if (wanted.holds && tenant?.spec.platform.type !== 'KubeVirt') hybridPools.checkHealth();
    return wanted.holds && trouble.lostWatch ? cannotTell(trouble.lostWatch) : wanted;
  }, cannotTell);
  const reachability = evenIfStale(() => {
    const tenant = tenants.get(policy.metadata);
    return tenant && verdict.reason !== 'Disabled' ? reachabilityOf(tenant, snapshot) : undefined;
  });
  const Reachable = reachability && reachableVerdict(reachability);
  // `oc get` shows only this message, and a VM that is held for a drain that cannot begin is no good news.
  const message = Reachable?.holds === false ? `${verdict.message} ${Reachable.message}` : verdict.message;
  const verdicts = { Protected: { ...verdict, message }, ...(Reachable && { Reachable }) };
  const conditions = toConditions(policy, verdicts, snapshot.now);
  await saveStatus(policies, policy, { observedGeneration: policy.metadata.generation, conditions });
}

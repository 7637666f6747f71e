import { controlPlaneNamespaceOf } from '../api/hypershift';
import { PROTECTED_LABEL } from '../api/labels';
import { toConditions } from '../core/conditions';
import { needsGates, protectionOf } from '../core/protection';
import { saveStatus } from '../kube/writes';
import { type Context, worldOf } from './context';
import { allOf, startLoop } from './loop';

/** Labels the namespaces that the gates guard, and tells each policy whether it is in force. */
export function runProtection(context: Context): void {
  const { fleet } = context;
  const loop = startLoop(context, 'protection', async () => {
    await allOf([...labelNamespaces(context), ...reportPolicies(context)]);
    return undefined;
  });

  const wake = (): void => loop.add('all');
  fleet.namespaces.onChange(wake);
  fleet.policies.onChange(wake);
  for (const cache of [fleet.tenants, fleet.hybridPools]) {
    cache.onChange(
      (object, previous, deleted) =>
        (deleted || object.metadata.generation !== previous?.metadata.generation) && wake(),
    );
  }
  wake();
}

function labelNamespaces(context: Context): Promise<unknown>[] {
  const { fleet, config } = context;
  const world = worldOf(context);
  const poolNamespaces = config.pools.virtualMachines.namespaces;
  const candidates = new Set([...fleet.tenants.list().map(controlPlaneNamespaceOf), ...poolNamespaces]);

  return fleet.namespaces.list().flatMap((namespace) => {
    const { name, labels } = namespace.metadata;
    const poolOwners = fleet
      .poolsWithVMsIn(name)
      .filter(({ spec }) => !spec.dryRun)
      .flatMap(
        ({ metadata, spec }) => fleet.tenants.get({ namespace: metadata.namespace, name: spec.clusterName }) ?? [],
      );
    const wanted = candidates.has(name) && needsGates(name, poolOwners, world) ? 'true' : null;
    if ((labels?.[PROTECTED_LABEL] ?? null) === wanted) return [];
    return fleet.namespaces.patch(namespace, { metadata: { labels: { [PROTECTED_LABEL]: wanted } } });
  });
}

function reportPolicies(context: Context): Promise<unknown>[] {
  const { policies, tenants } = context.fleet;
  const world = worldOf(context);
  return policies.list().map((policy) => {
    const conditions = toConditions(
      policy,
      { Protected: protectionOf(tenants.get(policy.metadata), world) },
      world.now,
    );
    return saveStatus(policies, policy, { observedGeneration: policy.metadata.generation, conditions });
  });
}

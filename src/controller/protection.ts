import { controlPlaneNamespaceOf } from '../api/hypershift';
import { GATES_REMOVED_ANNOTATION, PROTECTED_LABEL } from '../api/labels';
import { toConditions } from '../core/conditions';
import { hasTakenEffect, type HoldPatch } from '../core/holds';
import { needsGates, protectionOf } from '../core/protection';
import { saveStatus } from '../kube/writes';
import { type Context, worldOf } from './context';
import { allOf, startLoop } from './loop';
import type { OffSwitch } from './off-switch';

/** Labels the namespaces that the gates guard, and tells each policy whether it is in force. */
export function runProtection(context: Context, offSwitch: OffSwitch): void {
  const { fleet } = context;
  const loop = startLoop(context, 'protection', async () => {
    const isSwitchedOff = offSwitch.isThrown();
    await allOf([...labelNamespaces(context, isSwitchedOff), ...reportPolicies(context, isSwitchedOff)]);
    return undefined;
  });

  const wake = (): void => loop.add('all');
  fleet.namespaces.onChange(wake);
  fleet.policies.onChange(wake);
  offSwitch.onChange(wake);
  for (const cache of [fleet.tenants, fleet.hybridPools]) {
    cache.onChange(
      (object, previous, deleted) =>
        (deleted || object.metadata.generation !== previous?.metadata.generation) && wake(),
    );
  }
  wake();
}

/** The label stays through the off switch, so that gates which come back guard at once. */
export const protectionMarks = (isProtected: boolean, isSwitchedOff: boolean): HoldPatch['metadata'] => ({
  labels: { [PROTECTED_LABEL]: isProtected ? 'true' : null },
  annotations: { [GATES_REMOVED_ANNOTATION]: isProtected && isSwitchedOff ? 'true' : null },
});

function labelNamespaces(context: Context, isSwitchedOff: boolean): Promise<unknown>[] {
  const { fleet, config } = context;
  const world = worldOf(context);
  const poolNamespaces = config.pools.virtualMachines.namespaces;
  const candidates = new Set([...fleet.tenants.list().map(controlPlaneNamespaceOf), ...poolNamespaces]);

  return fleet.namespaces.list().flatMap((namespace) => {
    const { name } = namespace.metadata;
    const poolOwners = fleet
      .poolsWithVMsIn(name)
      .filter(({ spec }) => !spec.dryRun)
      .flatMap(
        ({ metadata, spec }) => fleet.tenants.get({ namespace: metadata.namespace, name: spec.clusterName }) ?? [],
      );
    const isProtected = candidates.has(name) && needsGates(name, poolOwners, world);
    const patch = { metadata: protectionMarks(isProtected, isSwitchedOff) };
    return hasTakenEffect(patch, namespace) ? [] : fleet.namespaces.patch(namespace, patch);
  });
}

function reportPolicies(context: Context, isSwitchedOff: boolean): Promise<unknown>[] {
  const { policies, tenants } = context.fleet;
  const world = worldOf(context);
  return policies.list().map((policy) => {
    const conditions = toConditions(
      policy,
      { Protected: protectionOf(tenants.get(policy.metadata), world, isSwitchedOff) },
      world.now,
    );
    return saveStatus(policies, policy, { observedGeneration: policy.metadata.generation, conditions });
  });
}

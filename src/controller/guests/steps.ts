import { Nodes, PodDisruptionBudgets, Pods } from '../../api/upstream/kubernetes';
import { lifecyclePath, Migrations, VirtualMachineInstances } from '../../api/upstream/kubevirt';
import { MIGRATION_NUDGE_ANNOTATION } from '../../api/ours/labels';
import { type GuestMaintenance, GuestMaintenances } from '../../api/ours/maintenance';
import { keyOf, ownerReferenceTo } from '../../api/object';
import { canSpare, groupByBudget } from '../../core/drain/budgets';
import { mustLeave, returnedAmong } from '../../core/drain/evictions';
import type { Step } from '../../core/guests/decision';
import type { GuestCheck } from '../../core/guests/plan';
import { hasTakenEffect } from '../../core/objects/holds';
import { isCordoned } from '../../core/objects/nodes';
import { hasCode, ignoring } from '../../kube/errors';
import type { TenantCaches } from '../clusters/tenant';
import type { Context } from '../runtime/context';
import { StaleViewError } from '../runtime/loop';
import { announce } from '../telemetry/events';

export class CancelUnsupportedError extends Error {}

/** The last look before a VM is released, straight from the API server: a cache can be behind. */
export async function confirmEmpty({ name, isRegistered }: GuestCheck, tenant: TenantCaches): Promise<void> {
  const [node, pods] = await Promise.all([
    isRegistered ? tenant.client.get(Nodes, { name }) : undefined,
    tenant.client.list(Pods, { fieldSelector: `spec.nodeName=${name}` }),
  ]);
  if ((node && !isCordoned(node)) || pods.some((pod) => mustLeave(pod, node, tenant))) {
    throw new StaleViewError(`guest ${name} is no longer cordoned and empty`);
  }
  const stayers = groupByBudget(returnedAmong(pods, node, tenant), tenant);
  for (const [{ metadata }, returned] of stayers) {
    if (!canSpare(await tenant.client.get(PodDisruptionBudgets, metadata), returned)) {
      throw new StaleViewError(`disruption budget ${keyOf(metadata)} can no longer spare the pods on guest ${name}`);
    }
  }
}

export async function takeStep(
  step: Step,
  maintenance: GuestMaintenance,
  tenant: TenantCaches | undefined,
  context: Context,
): Promise<void> {
  const { client, management, log } = context;
  switch (step.do) {
    case 'PatchMachine':
      await management.machines.patch(step.machine, step.patch);
      return;
    case 'PatchGuest':
      if (!tenant) return;
      if (!hasTakenEffect(step.patch, await tenant.nodes.patch(step.node, step.patch))) {
        throw new Error(`a webhook in the tenant undid the change to guest ${step.node.metadata.name}`);
      }
      return announce({ client: tenant.client, log }, Nodes, step.node, step.event);
    case 'Evict':
      return tenant?.evictor.evict(step.evictions);
    case 'SetRunStrategy':
      await management.vms.patch(step.vm, { spec: step.spec });
      return;
    case 'AskKubeVirt':
      return askKubeVirt(step, context);
    case 'DeleteInstance': {
      const { namespace, name, uid } = step.vmi.metadata;
      // 429 is our own gate, on a replica that has not seen the release yet.
      return client.delete(VirtualMachineInstances, { namespace, name, uid }).catch((error: unknown) => {
        throw hasCode(error, 429) ? new StaleViewError(error.message) : error;
      });
    }
    case 'CreateMigration':
      await client
        .create(Migrations, {
          metadata: {
            namespace: maintenance.metadata.namespace,
            name: step.name,
            ownerReferences: [ownerReferenceTo(GuestMaintenances, maintenance)],
          },
          spec: { vmiName: maintenance.spec.virtualMachineName },
        })
        // KubeVirt's admission answers before the name can conflict. Either way, the watch brings a migration to follow.
        .catch((error: unknown) => (hasCode(error, 400) && /in-flight/.test(error.message)) || ignoring(409)(error));
      return;
    case 'DeleteMigration': {
      const { namespace, name, uid } = step.migration.metadata;
      return client.delete(Migrations, { namespace, name, uid });
    }
    case 'SetNudge':
      await management.vmis.patch(step.vmi, {
        metadata: { annotations: { [MIGRATION_NUDGE_ANNOTATION]: step.value } },
      });
      return;
  }
}

async function askKubeVirt(
  { vm, action }: Step & { do: 'AskKubeVirt' },
  { client, management }: Context,
): Promise<void> {
  const isCancel = action === 'evacuate/cancel';
  const evacuationNodeName = isCancel ? management.vmis.get(vm.metadata)?.status?.evacuationNodeName : undefined;
  try {
    await client.request('PUT', lifecyclePath(vm.metadata, action), { evacuationNodeName });
  } catch (error) {
    // A missing object is named in the answer, and a missing route is not.
    const lacksRoute = hasCode(error, 404) && !error.message.includes(`"${vm.metadata.name}"`);
    if (isCancel && lacksRoute) throw new CancelUnsupportedError();
    // A conflict means that the VM is in that state already.
    if (!hasCode(error, 409)) throw error;
  }
}

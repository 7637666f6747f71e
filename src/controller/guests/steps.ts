import { keyOf, ownerReferenceTo } from '../../api/object';
import { MIGRATION_NUDGE_ANNOTATION } from '../../api/ours/labels';
import { type GuestMaintenance, GuestMaintenances } from '../../api/ours/maintenance';
import { NodePools } from '../../api/upstream/hypershift';
import { Nodes, PodDisruptionBudgets, Pods } from '../../api/upstream/kubernetes';
import { lifecyclePath, Migrations, VirtualMachineInstances } from '../../api/upstream/kubevirt';
import { canSpare, groupByBudget } from '../../core/drain/budgets';
import { mustLeave, returnedAmong } from '../../core/drain/evictions';
import type { GuestStep } from '../../core/guests/steps';
import { isCordoned } from '../../core/objects/nodes';
import { pathOf } from '../../kube/client';
import { ApiError, hasCode, messageOf } from '../../kube/errors';
import { StaleViewError } from '../../kube/staleness';
import type { TenantCaches } from '../clusters/tenant-caches';
import type { Context } from '../runtime/context';
import type { HoldWriter } from '../runtime/hold-writer';
import { announce } from '../telemetry/events';
import { takeNoticeStep } from './notices';
import { deleteSpare } from './spares';

/** This KubeVirt has no call to cancel an evacuation. The next pass plans without it, so it is no failure. */
export class CancelUnsupportedError extends StaleViewError {}

/** The last look before a VM is released, straight from the API server: a cache can be behind. */
async function confirmEmpty(
  { guest: name, isRegistered, terms }: GuestStep & { do: 'ConfirmEmpty' },
  caches: TenantCaches,
): Promise<void> {
  const tenant = { ...caches, terms };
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
  step: GuestStep,
  { request, tenant, holds }: { request: GuestMaintenance; tenant?: TenantCaches; holds: HoldWriter },
  context: Context,
): Promise<void> {
  const { client, management, log } = context;
  switch (step.do) {
    case 'ConfirmEmpty':
      if (!tenant) throw new StaleViewError('the tenant is no longer connected');
      return confirmEmpty(step, tenant);

    case 'ConfirmUnchanged':
      return management[step.among].confirm(step.ref, step.seen);

    case 'PatchMachine':
      return holds.write(management.machines, step.machine, step.patch);

    case 'PatchGuest':
      if (!tenant) return;
      await holds.write(tenant.nodes, step.node, step.patch);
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
      return createMigration(step, request, context);

    case 'DeleteMigration': {
      const { namespace, name, uid } = step.migration.metadata;
      return client.delete(Migrations, { namespace, name, uid });
    }
    case 'SetNudge':
      await management.vmis.patch(step.vmi, {
        metadata: { annotations: { [MIGRATION_NUDGE_ANNOTATION]: step.value } },
      });
      return;

    case 'CreateSpare':
      await client.create(NodePools, step.spare);
      return;
    case 'DeleteSpare':
      return deleteSpare(step.pool, context);

    case 'Surge':
    case 'Unsurge':
      return tenant && relabel(step, tenant, context);
    case 'DeletePod': {
      const { namespace, name, uid } = step.pod.metadata;
      return tenant?.client.delete(Pods, { namespace, name, uid });
    }

    case 'Announce':
    case 'PostNotice':
    case 'TellGuest':
      return takeNoticeStep(step, tenant?.nodes, context);
    case 'SetConditions': {
      const { metadata } = step.node;
      const patch = {
        metadata: { resourceVersion: metadata.resourceVersion },
        status: { conditions: step.conditions },
      };
      tenant?.nodes.absorb(await tenant.client.patch(Nodes, metadata, patch, 'status'));
      return;
    }
    case 'TellPods':
      if (tenant) for (const pod of step.pods) announce({ client: tenant.client, log }, Pods, pod, step.event);
      return;
    case 'Try':
      try {
        for (const one of step.steps) await takeStep(one, { request, tenant, holds }, context);
      } catch (error) {
        log.debug({ error: messageOf(error) }, 'could not tell the tenant');
      }
  }
}

/** A tenant's admission may forbid the change. The pod is then evicted as it is, as kubectl would. */
async function relabel(
  step: GuestStep & { do: 'Surge' | 'Unsurge' },
  tenant: TenantCaches,
  { log }: Context,
): Promise<void> {
  try {
    await tenant.pods.patch(step.pod, step.patch);
    announce({ client: tenant.client, log }, Pods, step.pod, step.event);
  } catch (error) {
    const isRefused = error instanceof ApiError && !hasCode(error, 404, 409, 429, 503, 504);
    if (step.do === 'Unsurge' || !isRefused) throw error;
    tenant.evictor.attempts.set(step.pod.metadata.uid, { answer: 'SurgeRefused', at: Date.now(), basis: '' });
  }
}

async function createMigration(
  { name, nodeSelector }: GuestStep & { do: 'CreateMigration' },
  request: GuestMaintenance,
  { client }: Context,
): Promise<void> {
  const { namespace } = request.metadata;
  const migration = {
    apiVersion: Migrations.apiVersion,
    kind: Migrations.kind,
    metadata: { namespace, name, ownerReferences: [ownerReferenceTo(GuestMaintenances, request)] },
    spec: { vmiName: request.spec.virtualMachineName, addedNodeSelector: nodeSelector },
  };
  try {
    // Before version 1.6 KubeVirt has no such selector, and would otherwise drop it and migrate to any host.
    await client.request('POST', `${pathOf(Migrations, { namespace })}?fieldValidation=Strict`, migration);
  } catch (error) {
    // KubeVirt's admission answers before the name can conflict. The watch should bring a migration to follow.
    throw hasCode(error, 400) && /in-flight/.test(error.message) ? new StaleViewError(error.message) : error;
  }
}

async function askKubeVirt(
  { vm, action }: GuestStep & { do: 'AskKubeVirt' },
  { client, management }: Context,
): Promise<void> {
  const isCancel = action === 'evacuate/cancel';
  const evacuationNodeName = isCancel ? management.vmis.get(vm.metadata)?.status?.evacuationNodeName : undefined;
  try {
    await client.request('PUT', lifecyclePath(vm.metadata, action), { evacuationNodeName });
  } catch (error) {
    // A missing object is named in the answer, and a missing route is not.
    const lacksRoute = hasCode(error, 404) && !error.message.includes(`"${vm.metadata.name}"`);
    throw isCancel && lacksRoute ? new CancelUnsupportedError() : error;
  }
}

import { type Node, Nodes, Pods } from '../../api/kubernetes';
import { lifecyclePath, Migrations, VirtualMachineInstances } from '../../api/kubevirt';
import { MIGRATION_RELEASE_ANNOTATION } from '../../api/labels';
import { type GuestMaintenance, GuestMaintenances } from '../../api/maintenance';
import { ownerReferenceTo } from '../../api/object';
import { mustLeave } from '../../core/drain/evictions';
import type { Step } from '../../core/guests/decision';
import { isCordoned } from '../../core/nodes';
import { ApiError, hasCode, ignoring } from '../../kube/errors';
import type { Context } from '../context';
import { announce } from '../telemetry/events';
import type { TenantCaches } from '../tenants/connection';

export class CancelUnsupportedError extends Error {}

/** The last look before a VM is released, straight from the API server: a cache can be behind. */
export async function confirmEmpty(seen: Node, tenant: TenantCaches): Promise<void> {
  const fieldSelector = `spec.nodeName=${seen.metadata.name}`;
  const [node, pods] = await Promise.all([
    tenant.client.get(Nodes, seen.metadata),
    tenant.client.list(Pods, { fieldSelector }),
  ]);
  if (!isCordoned(node) || pods.some((pod) => mustLeave(pod, node, tenant))) {
    throw new ApiError(409, { message: `guest ${node.metadata.name} is no longer cordoned and empty` });
  }
}

export async function takeStep(
  step: Step,
  maintenance: GuestMaintenance,
  tenant: TenantCaches | undefined,
  context: Context,
): Promise<void> {
  const { client, fleet, log } = context;
  switch (step.do) {
    case 'PatchMachine':
      await fleet.machines.patch(step.machine, step.patch);
      return;
    case 'PatchGuest':
      await tenant?.nodes.patch(step.node, step.patch);
      if (tenant) announce({ client: tenant.client, log }, Nodes, step.node, step.event);
      return;
    case 'Evict':
      return tenant?.evictor.evict(step.evictions);
    case 'SetRunStrategy':
      await fleet.vms.patch(step.vm, { spec: step.spec });
      return;
    case 'AskKubeVirt':
      // A conflict means that the VM is in that state already.
      await client
        .request('PUT', lifecyclePath(step.vm.metadata, step.action), {
          ...(step.action === 'evacuate/cancel' && {
            evacuationNodeName: fleet.vmis.get(step.vm.metadata)?.status?.evacuationNodeName,
          }),
        })
        .catch((error: unknown) => {
          if (step.action === 'evacuate/cancel' && hasCode(error, 404)) throw new CancelUnsupportedError();
          return ignoring(409)(error);
        });
      return;
    case 'DeleteInstance': {
      const { namespace, name, uid } = step.vmi.metadata;
      // 429 is our own gate, on a replica that has not seen the release yet.
      return client.delete(VirtualMachineInstances, { namespace, name, uid }).catch((error: unknown) => {
        throw hasCode(error, 429) ? new ApiError(409, error.status) : error;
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
    case 'SetMigrationRelease':
      await fleet.vmis.patch(step.vmi, { metadata: { annotations: { [MIGRATION_RELEASE_ANNOTATION]: step.value } } });
      return;
  }
}

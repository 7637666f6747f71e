import { randomUUID } from 'node:crypto';
import { isDeleting } from '../../api/object';
import {
  type HybridNodePool,
  LEFT_BEHIND_LABEL,
  POOL_UID_LABEL,
  type VirtualMachineSettings,
} from '../../api/ours/pools';
import { Agents, UNINITIALIZED_TAINT } from '../../api/upstream/agents';
import { ConfigMaps } from '../../api/upstream/kubernetes';
import { VirtualMachines } from '../../api/upstream/kubevirt';
import type { Relabelling } from '../../core/pools/left-behind';
import { labelsFor, virtualMachineFor } from '../../core/pools/manifests';
import type { MoveStep } from '../../core/pools/move/snapshot';
import { belongsTo, sharedNameOf } from '../../core/pools/ownership';
import type { PoolStep } from '../../core/pools/snapshot';
import { quote } from '../../core/pools/text';
import type { Client } from '../../kube/client';
import { ApiError } from '../../kube/errors';
import type { TenantCaches } from '../clusters/tenant-caches';
import type { HoldWriter } from '../runtime/hold-writer';
import type { PoolContext } from './context';

/** The image service sits behind the management cluster's ingress. */
const INGRESS_CERTIFICATE = { namespace: 'openshift-config-managed', name: 'default-ingress-cert' };

/** Where a step is taken. `tenant` is there if the plan has looked at it. */
export interface StepScope {
  tenant?: TenantCaches;
  holds: HoldWriter;
}

export async function takeMoveStep(step: MoveStep, scope: StepScope, { management }: PoolContext): Promise<unknown> {
  const { tenant, holds } = scope;
  switch (step.do) {
    case 'Scale':
      return management.nodePools.patch(step.pool.nodePool, step.patch);
    case 'MarkMachine':
      return holds.write(management.machines, step.machine, step.patch);
    case 'MarkNode':
      return tenant && holds.write(tenant.nodes, step.node, step.patch);
    case 'Evict':
      return tenant?.evictor.evict(step.evictions);
    case 'LabelPod':
      return labelPod(step, scope);
  }
}

/** Taking the labels off protects a budget, so that is never throttled. */
async function labelPod({ pod, patch }: Relabelling, { tenant, holds }: StepScope): Promise<unknown> {
  return patch.metadata.labels[LEFT_BEHIND_LABEL]
    ? tenant && holds.write(tenant.pods, pod, patch)
    : tenant?.pods.patch(pod, patch);
}

/** Takes every step, since one refused write must not hold up the other members, and then throws the first error. */
export async function takePoolSteps(
  steps: PoolStep[],
  pool: HybridNodePool,
  scope: StepScope,
  context: PoolContext,
): Promise<void> {
  const errors: unknown[] = [];
  for (const step of steps)
    await takePoolStep(step, pool, scope, context).catch((error: unknown) => errors.push(error));
  const [error] = errors;
  // A refusal may quote the manifest, and with it the image's key or a proxy's password.
  if (error instanceof ApiError) throw new ApiError(error.code, { message: quote(error.message) }, error.retryAfter);
  if (errors.length > 0) throw error;
}

async function takePoolStep(
  step: PoolStep,
  pool: HybridNodePool,
  scope: StepScope,
  context: PoolContext,
): Promise<unknown> {
  const { client, management, caches } = context;
  switch (step.do) {
    case 'ConfirmUnchanged':
      return management[step.kind].confirm(step.ref, step.seen);
    case 'Create':
      return client.create(step.kind, step.manifest);
    case 'DeleteIfOurs': {
      const object = await client.find(step.kind, step.ref);
      return object && belongsTo(pool, object) && !isDeleting(object) && client.delete(step.kind, object.metadata);
    }
    case 'SetPullSecret':
      return caches.infraEnvs
        .get(step.infraEnv.metadata.namespace)
        ?.patch(step.infraEnv, { spec: { pullSecretRef: { name: step.name } } });
    case 'CreateVM':
      return pool.spec.kubeVirt && createVM(step, pool, pool.spec.kubeVirt, client);
    case 'Approve':
      return caches.agents.patch(step.agent, {
        metadata: { labels: { [POOL_UID_LABEL]: pool.metadata.uid } },
        spec: { approved: true, hostname: step.hostname, role: 'worker' },
      });
    case 'Withdraw':
      return caches.agents.patch(step.agent, { spec: { approved: false } });
    case 'DeleteVM':
      return client.delete(VirtualMachines, { ...step.vm.metadata, resourceVersion: undefined });
    case 'DeleteAgent':
      return client.delete(Agents, step.agent.metadata);
    case 'LiftCloudTaint': {
      const taints = step.node.spec?.taints?.filter(({ key }) => key !== UNINITIALIZED_TAINT);
      return scope.tenant?.nodes.patch(step.node, { spec: { taints } });
    }
    case 'LabelPod':
      return labelPod(step, scope);
  }
}

async function createVM(
  { name, uuid, imageURL }: PoolStep & { do: 'CreateVM' },
  pool: HybridNodePool,
  settings: VirtualMachineSettings,
  client: Client,
): Promise<void> {
  const image = { url: imageURL, certConfigMap: await copyCertificate(pool, settings.namespace, client) };
  await client.create(VirtualMachines, virtualMachineFor(pool, settings, { name, uuid, serial: randomUUID() }, image));
}

/** Copied afresh for each new VM, as the certificate rotates. Resolves to the name of the copy. */
async function copyCertificate(pool: HybridNodePool, namespace: string, client: Client): Promise<string | undefined> {
  const { data } = (await client.find(ConfigMaps, INGRESS_CERTIFICATE)) ?? {};
  if (!data) return undefined;
  const ref = { namespace, name: sharedNameOf(pool) };
  const copy = await client.find(ConfigMaps, ref);
  if (!copy) await client.create(ConfigMaps, { metadata: { ...ref, labels: labelsFor(pool) }, data });
  else if (belongsTo(pool, copy)) await client.patch(ConfigMaps, ref, { data });
  else throw new Error(`ConfigMap ${ref.name} already exists and is not ours`);
  return ref.name;
}

import { randomUUID } from 'node:crypto';
import { type InfraEnv, InfraEnvs } from '../../api/upstream/agents';
import { ConfigMaps } from '../../api/upstream/kubernetes';
import { VirtualMachines } from '../../api/upstream/kubevirt';
import { conditionOf, isDeleting, type Ref, type Resource } from '../../api/object';
import { type HybridNodePool, type Member, POOL_UID_LABEL, type VirtualMachineSettings } from '../../api/ours/pools';
import type { Verdict } from '../../core/requests/conditions';
import { machineWith } from '../../core/pools/lookups';
import { infraEnvFor, labelsFor, virtualMachineFor } from '../../core/pools/manifests';
import { belongsTo, sharedNameOf } from '../../core/pools/ownership';
import { modelInfraEnv } from '../../core/pools/preflight-vms';
import { quote } from '../../core/pools/text';
import { type MemberStep, planVirtualMembers, type Sighting } from '../../core/pools/vm-members';
import { isActive } from '../../core/requests/records';
import { ApiError, ignoring } from '../../kube/errors';
import type { Backing, PoolView } from './backing';
import type { PoolContext } from './context';

/** The image service sits behind the management cluster's ingress. */
const INGRESS_CERTIFICATE = { namespace: 'openshift-config-managed', name: 'default-ingress-cert' };

function imageVerdict(infraEnv: InfraEnv | undefined): Verdict {
  const created = conditionOf(infraEnv, 'ImageCreated');
  if (created?.status === 'True')
    return { holds: true, reason: 'ImageCreated', message: 'The discovery image is ready' };
  const why = created?.message ? `: ${quote(created.message)}` : '';
  return { holds: false, reason: 'ImageNotReady', message: `The discovery image is not ready${why}` };
}

/** One pass over a pool of VMs. */
class VirtualMachinePass {
  private readonly pool: HybridNodePool;
  private readonly imageRef: Ref;
  private readonly trustRef: Ref;
  private readonly infraEnv: InfraEnv | undefined;
  private trust: Promise<string | undefined> | undefined;

  constructor(
    private readonly view: PoolView,
    private readonly settings: VirtualMachineSettings,
    private readonly context: PoolContext,
  ) {
    this.pool = view.pool;
    this.imageRef = { namespace: view.agentNamespace, name: sharedNameOf(view.pool) };
    this.trustRef = { namespace: settings.namespace, name: sharedNameOf(view.pool) };
    const namesake = context.caches.infraEnvs.get(view.agentNamespace)?.get(this.imageRef);
    this.infraEnv = belongsTo(view.pool, namesake) ? namesake : undefined;
  }

  async plan(): Promise<Backing> {
    const { pool, infraEnv } = this;
    const { machines, retired, sound, tenant } = this.view;
    const sightings = await Promise.all((pool.status?.members ?? []).map((member) => this.sight(member)));
    const state = { pool, sightings, machines, infraEnv, mayGrow: sound && !retired, tenantGone: !tenant };
    const { members, steps } = planVirtualMembers(
      { ...state, namespace: this.settings.namespace, newUUID: randomUUID },
      Date.now(),
    );

    const act = async (): Promise<boolean> => {
      if (!retired) await this.keepImage();
      // One refused write must not hold up the other members.
      const failures: unknown[] = [];
      for (const step of steps) await this.take(step).catch((error: unknown) => failures.push(error));
      if (failures.length > 0) throw failures[0];
      if (!retired || members.length > 0) return false;
      await this.removeImage();
      return true;
    };
    return { members, provider: imageVerdict(infraEnv), act };
  }

  private async sight(member: Member): Promise<Sighting> {
    const { management, caches, client } = this.context;
    const ref = { namespace: this.settings.namespace, name: member.vm?.name ?? '' };
    // A VM that we have just created is not in the cache yet, and must not pass for one that is gone.
    const vm = management.vms.get(ref) ?? (await client.find(VirtualMachines, ref));
    const agent = caches.agents.get({ namespace: this.view.agentNamespace, name: member.agent ?? '' });
    const machine = machineWith(member.agent, agent, this.pool, management);
    return {
      member,
      vm,
      vmi: management.vmis.get(ref),
      agent,
      machine,
      inMaintenance: management.maintenancesOf(ref).some(isActive),
    };
  }

  private async take(step: MemberStep): Promise<unknown> {
    const { client, caches } = this.context;
    switch (step.do) {
      case 'CreateVM':
        return this.create(step.name, step.uuid);
      case 'Approve':
        return caches.agents.patch(step.agent, {
          metadata: { labels: { [POOL_UID_LABEL]: this.pool.metadata.uid } },
          spec: { approved: true, hostname: step.hostname, role: 'worker' },
        });
      case 'Withdraw':
        return caches.agents.patch(step.agent, { spec: { approved: false } });
      case 'DeleteVM':
        return client.delete(VirtualMachines, { ...step.vm.metadata, resourceVersion: undefined });
      case 'DeleteAgent':
        return client.delete(caches.agents.resource, step.agent.metadata);
    }
  }

  private async create(name: string, uuid: string): Promise<void> {
    const image = {
      url: this.infraEnv?.status?.isoDownloadURL ?? '',
      certConfigMap: await (this.trust ??= this.copyTrust()),
    };
    const manifest = virtualMachineFor(this.pool, this.settings, { name, uuid, serial: randomUUID() }, image);
    try {
      await this.context.client.create(VirtualMachines, manifest);
    } catch (error) {
      // A refusal may quote the manifest, and with it the image's key.
      throw error instanceof ApiError ? new ApiError(error.code, { message: quote(error.message) }) : error;
    }
  }

  /** Copied afresh for each new VM, as the certificate rotates. */
  private async copyTrust(): Promise<string | undefined> {
    const { client } = this.context;
    const { data } = (await client.find(ConfigMaps, INGRESS_CERTIFICATE)) ?? {};
    if (!data) return undefined;
    const copy = await client.find(ConfigMaps, this.trustRef);
    if (!copy) await client.create(ConfigMaps, { metadata: { ...this.trustRef, labels: labelsFor(this.pool) }, data });
    else if (belongsTo(this.pool, copy)) await client.patch(ConfigMaps, this.trustRef, { data });
    else throw new Error(`ConfigMap ${this.trustRef.name} already exists and is not ours`);
    return this.trustRef.name;
  }

  private async keepImage(): Promise<void> {
    const {
      infraEnv,
      settings: { pullSecretName: name },
    } = this;
    const { agentNamespace } = this.view;
    const infraEnvs = this.context.caches.infraEnvs.get(agentNamespace);
    if (!infraEnvs) return;
    if (infraEnvs.get(this.imageRef) !== infraEnv)
      throw new Error(`InfraEnv ${this.imageRef.name} already exists and is not ours`);
    if (!infraEnv) {
      const manifest = infraEnvFor(this.pool, agentNamespace, modelInfraEnv(infraEnvs.list()));
      await this.context.client.create(InfraEnvs, manifest).catch(ignoring(409));
    } else if (name && name !== infraEnv.spec.pullSecretRef.name) {
      await infraEnvs.patch(infraEnv, { spec: { pullSecretRef: { name } } });
    }
  }

  private async removeImage(): Promise<void> {
    const { client } = this.context;
    const remove = async (kind: Resource, ref: Ref): Promise<void> => {
      const object = await client.find(kind, ref);
      if (object && belongsTo(this.pool, object) && !isDeleting(object)) await client.delete(kind, object.metadata);
    };
    await remove(ConfigMaps, this.trustRef);
    await remove(InfraEnvs, this.imageRef);
  }
}

export const backWithVirtualMachines = (
  view: PoolView,
  settings: VirtualMachineSettings,
  context: PoolContext,
): Promise<Backing> => new VirtualMachinePass(view, settings, context).plan();

import { conditionOf, type Ref } from '../../api/object';
import type { CheckId } from '../../api/ours/pool-reasons';
import type { Member } from '../../api/ours/pools';
import { type InfraEnv, InfraEnvs } from '../../api/upstream/agents';
import { ConfigMaps } from '../../api/upstream/kubernetes';
import { isActive } from '../requests/records';
import { DONE } from '../requests/waits';
import { machineWith } from './lookups';
import { infraEnvFor } from './manifests';
import { belongsTo, sharedNameOf } from './ownership';
import { firstBlock } from './preflight';
import { modelInfraEnv } from './preflight-vms';
import type { PoolSnapshot, PoolStep, PoolWait } from './snapshot';
import { quote } from './text';
import { planVirtualMembers, type Sighting } from './vm-members';

/** With one of these blocking, a new VM would be useless. */
const MACHINE_CHECKS: CheckId[] = ['MachineSize', 'NetworkAttachment', 'StorageClass'];

const imageRefOf = ({ pool, status }: PoolSnapshot): Ref => ({
  namespace: status.agentNamespace,
  name: sharedNameOf(pool),
});

function ownInfraEnv(snapshot: PoolSnapshot): InfraEnv | undefined {
  const namesake = snapshot.pools.infraEnvs.get(snapshot.status.agentNamespace)?.get(imageRefOf(snapshot));
  return belongsTo(snapshot.pool, namesake) ? namesake : undefined;
}

export const noteImage: PoolWait = (snapshot) => {
  const created = conditionOf(ownInfraEnv(snapshot), 'ImageCreated');
  const why = created?.message ? `: ${quote(created.message)}` : '';
  const provider =
    created?.status === 'True'
      ? { holds: true, reason: 'ImageCreated', message: 'The discovery image is ready' }
      : { holds: false, reason: 'ImageNotReady', message: `The discovery image is not ready${why}` };
  return { ...DONE, notes: { provider } };
};

/** If someone else's InfraEnv has the name, the server's refusal says so. */
export const keepImage: PoolWait = (snapshot) => {
  const {
    pool,
    pools,
    retirement,
    status: { agentNamespace = '' },
  } = snapshot;
  if (retirement) return DONE;
  const infraEnv = ownInfraEnv(snapshot);
  if (!infraEnv) {
    const model = modelInfraEnv(pools.infraEnvs.get(agentNamespace)?.list() ?? []);
    return { steps: [{ do: 'Create', kind: InfraEnvs, manifest: infraEnvFor(pool, agentNamespace, model) }] };
  }
  const name = pool.spec.kubeVirt?.pullSecretName;
  return name && name !== infraEnv.spec.pullSecretRef.name
    ? { steps: [{ do: 'SetPullSecret', infraEnv, name }] }
    : DONE;
};

export const removeImage: PoolWait = (snapshot) => {
  const image = imageRefOf(snapshot);
  const certificate = { ...image, namespace: snapshot.pool.spec.kubeVirt?.namespace };
  const steps: PoolStep[] = [
    { do: 'DeleteIfOurs', kind: ConfigMaps, ref: certificate },
    { do: 'DeleteIfOurs', kind: InfraEnvs, ref: image },
  ];
  return { ...DONE, steps };
};

function sight(member: Member, { pool, status, management, pools }: PoolSnapshot): Sighting {
  const ref = member.vm ?? { name: '' };
  const agent = pools.agents.get({ namespace: status.agentNamespace, name: member.agent ?? '' });
  return {
    member,
    vm: management.vms.get(ref),
    vmi: management.vmis.get(ref),
    agent,
    machine: machineWith(member.agent, agent, pool, management),
    inMaintenance: management.maintenancesOf(ref).some(isActive),
  };
}

export const tendVirtualMachines: PoolWait = (snapshot) => {
  const { pool, status, machines, tenant, retirement, newUUID, now } = snapshot;
  const sightings = (status.members ?? []).map((member) => sight(member, snapshot));
  const isSound = !firstBlock((status.checks ?? []).filter(({ id }) => MACHINE_CHECKS.includes(id)));
  const { members, steps } = planVirtualMembers(
    {
      pool,
      namespace: pool.spec.kubeVirt?.namespace ?? '',
      sightings,
      machines,
      infraEnv: ownInfraEnv(snapshot),
      mayGrow: isSound && !retirement,
      tenantGone: !tenant,
      newUUID,
    },
    now,
  );
  // A VM that we have just created must not pass for one that is gone.
  const checks = sightings.flatMap(({ member, vm }): PoolStep[] =>
    member.vm && !vm ? [{ do: 'ConfirmUnchanged', kind: 'vms', ref: member.vm }] : [],
  );
  return { ...DONE, notes: { members }, steps, checks };
};

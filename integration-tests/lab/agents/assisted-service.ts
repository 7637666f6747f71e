import { type Agent, Agents } from '../../../src/api/upstream/agents';
import { VirtualMachineInstances } from '../../../src/api/upstream/kubevirt';
import type { Condition } from '../../../src/api/object';
import { condition, withConditions } from '../conditions';
import { delayOf, hasFault } from '../faults';
import { type Tenant, tenantIn, type World } from '../world';
import { vmBehind } from './discovery';
import { addressOf, GIB, hostnameOf, type Inventory } from './hosts';

type HostState =
  | 'discovering-unbound'
  | 'known-unbound'
  | 'insufficient-unbound'
  | 'disconnected-unbound'
  | 'installing-in-progress'
  | 'added-to-existing-cluster'
  | 'reclaiming'
  | 'reclaiming-rebooting'
  | 'unbinding-pending-user-action';

const STEP_MS = 150;
const INSTALL_MS = 600;

export const stateOf = (agent: Agent): HostState | undefined => agent.status?.debugInfo?.state as HostState | undefined;

function validationsOf(agent: Agent): { id: string; status: string; message: string }[] {
  const { cpu, memory, disks = [] }: Inventory = agent.status?.inventory ?? {};
  return Object.entries({
    'has-min-cpu-cores': (cpu?.count ?? 0) >= 2,
    'has-min-memory': (memory?.physicalBytes ?? 0) >= 8 * GIB,
    'has-min-valid-disks': disks.some(({ sizeBytes }) => sizeBytes >= 100e9),
    'hostname-valid': hostnameOf(agent) !== 'localhost',
  }).map(([id, passes]) => ({ id, status: passes ? 'success' : 'failure', message: id }));
}

function conditionsOf(agent: Agent, state: HostState): Condition[] {
  const bound = state === 'installing-in-progress' || state === 'added-to-existing-cluster';
  const validated = bound || state === 'known-unbound';
  const installed = state === 'added-to-existing-cluster';
  const unfinished = bound ? 'InstallationInProgress' : 'InstallationNotStarted';
  return [
    condition('SpecSynced', true, 'SyncOK'),
    condition('Connected', state !== 'disconnected-unbound'),
    condition('Validated', validated, validated ? 'ValidationsPassing' : 'ValidationsFailing'),
    condition('RequirementsMet', validated && agent.spec.approved),
    condition('Installed', installed, installed ? 'InstallationCompleted' : unfinished),
    condition('Bound', bound, bound ? 'Bound' : 'Unbound'),
  ];
}

/** Takes each Agent from discovery through installation, and back again when it is unbound. */
export function startAssistedService(world: World): void {
  const { management, guests, hypervisor } = world;
  /** By Agent UID. */
  const kubelets = new Map<string, { tenant: Tenant; name: string }>();

  function isOn(agent: Agent): boolean {
    if (!agent.status?.inventory?.systemVendor?.virtual) return !hasFault(agent, 'power', 'off');
    const vm = vmBehind(management, agent.metadata);
    return vm !== undefined && hypervisor.get(vm)?.stopping === false;
  }

  function nextState(agent: Agent): HostState {
    const state = stateOf(agent);
    const bound = agent.spec.clusterDeploymentName !== undefined;
    const sufficient = validationsOf(agent).every(({ status }) => status === 'success');
    switch (state) {
      case undefined:
      case 'reclaiming-rebooting':
        return 'discovering-unbound';
      case 'installing-in-progress':
        return bound ? 'added-to-existing-cluster' : 'unbinding-pending-user-action';
      case 'added-to-existing-cluster':
        if (bound) return state;
        return isOn(agent) ? 'reclaiming' : 'unbinding-pending-user-action';
      case 'reclaiming':
        return 'reclaiming-rebooting';
      case 'unbinding-pending-user-action':
        // Someone boots a server into discovery again; nobody does that for a VM.
        return agent.status?.inventory?.systemVendor?.virtual ? state : 'discovering-unbound';
      default:
        if (!isOn(agent)) return 'disconnected-unbound';
        if (!sufficient) return 'insufficient-unbound';
        return bound && agent.spec.approved ? 'installing-in-progress' : 'known-unbound';
    }
  }

  function bootKubelet(agent: Agent): void {
    const tenant = tenantIn(world, agent.spec.clusterDeploymentName?.namespace);
    if (!tenant) return;
    const { cpu, memory } = agent.status?.inventory ?? {};
    const name = hostnameOf(agent);
    const size = { cpu: `${cpu?.count}`, memory: `${Math.round((memory?.physicalBytes ?? 0) / 1024)}Ki` };
    const vm = vmBehind(management, agent.metadata);
    guests.join({ tenant, name, vm, address: addressOf(agent), systemUUID: agent.metadata.name, ...size });
    kubelets.set(agent.metadata.uid, { tenant, name });
  }

  function stopKubelet({ metadata }: Agent): void {
    const kubelet = kubelets.get(metadata.uid);
    if (kubelet) guests.leave(kubelet.tenant, kubelet.name);
    kubelets.delete(metadata.uid);
  }

  management.cache(Agents).onChange((agent, _previous, deleted) => deleted && !isOn(agent) && stopKubelet(agent));
  management
    .control('assisted-service', Agents, async (agent) => {
      if (!agent.status?.inventory) return;
      const [current, next] = [stateOf(agent), nextState(agent)];
      const delay = next === 'added-to-existing-cluster' ? delayOf(agent, 'boot-after', INSTALL_MS) : STEP_MS;
      const wait = current && next !== current ? management.remaining(agent, current, delay) : 0;
      const state = current && wait > 0 ? current : next;
      if (state !== current) {
        management.forget(agent, state);
        if (state === 'added-to-existing-cluster') bootKubelet(agent);
        else if (state !== 'reclaiming') stopKubelet(agent);
      }
      await management.setStatus(Agents, agent, {
        debugInfo: { state },
        validationsInfo: state === 'discovering-unbound' ? null : { hardware: validationsOf(agent) },
        conditions: withConditions(agent, conditionsOf(agent, state)),
      });
      return wait || undefined;
    })
    .on(VirtualMachineInstances, ({ spec }) =>
      management
        .cache(Agents)
        .list()
        .flatMap(({ metadata }) => (metadata.name === spec.domain?.firmware?.uuid ? metadata : [])),
    );
}

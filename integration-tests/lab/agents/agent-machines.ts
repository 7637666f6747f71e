import {
  type Agent,
  AGENT_ID_PREFIX,
  AGENT_MACHINE_HOOK as HOOK,
  AgentClusters,
  type AgentMachine,
  AgentMachines,
  Agents,
  CLAIM_LABEL,
  CLAIM_NAMESPACE_ANNOTATION,
  Clusters,
} from '../../../src/api/upstream/agents';
import { type Machine, Machines } from '../../../src/api/upstream/hypershift';
import { Deployments, Nodes } from '../../../src/api/upstream/kubernetes';
import { conditionOf, hasCondition, isDeleting, type Ref } from '../../../src/api/object';
import { selects } from '../selectors';
import { tenantIn, type World } from '../world';
import { stateOf } from './assisted-service';
import { acceleratorsOf, addressOf, hostnameOf } from './hosts';
import type { FindProvider, Provider } from './provider-process';

const FINALIZER = 'agentmachine.agent-install.openshift.io/deprovision';

const isClaimable = (agent: Agent): boolean =>
  agent.spec.approved &&
  !hasCondition(agent, 'Bound') &&
  !agent.metadata.labels?.[CLAIM_LABEL] &&
  ['Connected', 'Validated'].every((type) => hasCondition(agent, type));

/** As Cluster API v1beta1 and v1beta2 say it. */
const waitsAtHook = (machine: Machine): boolean =>
  conditionOf(machine, 'PreTerminateDeleteHookSucceeded')?.reason === 'WaitingExternalHook' ||
  conditionOf(machine, 'Deleting')?.reason === 'WaitingForPreTerminateHook';

/** The six fields that a claim sets; without a claimant, the patch that clears them. */
function claimPatch({ metadata }: Agent, claimant?: Ref, cluster?: string): object {
  const { namespace, name } = claimant ?? {};
  const set = <T>(value: T): T | null => (claimant ? value : null);
  return {
    metadata: {
      resourceVersion: metadata.resourceVersion,
      labels: { [CLAIM_LABEL]: set(name) },
      annotations: { [CLAIM_NAMESPACE_ANNOTATION]: set(namespace) },
    },
    spec: {
      clusterDeploymentName: set({ namespace, name: cluster }),
      machineConfigPool: set('ignition'),
      ignitionEndpointTokenReference: set({ namespace, name: 'agent-user-data' }),
      ignitionEndpointHTTPHeaders: set({ TargetConfigVersionHash: 'lab' }),
    },
  };
}

/** Claims an Agent for each AgentMachine, reports it once installed, and unbinds it at the Machine's hook. */
export function startAgentMachines(world: World, providerIn: FindProvider): void {
  const { management } = world;
  const [agents, machines] = [management.cache(Agents), management.cache(Machines)];
  const [clusters, agentClusters] = [management.cache(Clusters), management.cache(AgentClusters)];
  let lastClaim: Promise<unknown> = Promise.resolve();

  const claimedBy = ({ metadata }: AgentMachine): Agent | undefined =>
    agents
      .list()
      .find(
        ({ metadata: { labels, annotations } }) =>
          labels?.[CLAIM_LABEL] === metadata.name && annotations?.[CLAIM_NAMESPACE_ANNOTATION] === metadata.namespace,
      );

  // The real provider holds only update on Machines, and the cache drops nothing that an update needs.
  async function setHook({ client }: Provider, machine: Machine, present: boolean): Promise<void> {
    const { [HOOK]: hook, ...others } = machine.metadata.annotations ?? {};
    if ((hook !== undefined) === present) return;
    const annotations = present ? { ...others, [HOOK]: '' } : others;
    machines.absorb(await client.replace(Machines, { ...machine, metadata: { ...machine.metadata, annotations } }));
  }

  async function claim(
    { client, agentNamespace }: Provider,
    agentMachine: AgentMachine,
    machine: Machine,
  ): Promise<void> {
    const { namespace } = agentMachine.metadata;
    // By name alone: the kind in the Cluster's reference is never looked at.
    const name = clusters.get({ namespace, name: machine.spec.clusterName })?.spec?.infrastructureRef?.name;
    if (!name || !agentClusters.get({ namespace, name })?.status) return;
    const [agent] = agents
      .list()
      .filter((one) => one.metadata.namespace === agentNamespace && isClaimable(one))
      .filter(({ metadata }) => selects(agentMachine.spec?.agentLabelSelector, metadata.labels))
      .sort((a, b) => a.metadata.name.localeCompare(b.metadata.name));
    if (agent)
      agents.absorb(await client.patch(Agents, agent.metadata, claimPatch(agent, agentMachine.metadata, name)));
  }

  async function report({ client }: Provider, seen: AgentMachine, agent: Agent): Promise<void> {
    const providerID = AGENT_ID_PREFIX + agent.metadata.name;
    const hostname = hostnameOf(agent);
    const installed = ['SpecSynced', 'Validated', 'RequirementsMet', 'Installed'].every((type) =>
      hasCondition(agent, type),
    );
    const agentMachine = await management.update(AgentMachines, seen, { spec: { providerID } }, client);
    const status = {
      ready: installed || seen.status?.ready === true,
      agentRef: { namespace: agent.metadata.namespace, name: agent.metadata.name },
      addresses: [
        { type: 'ExternalIP', address: addressOf(agent) },
        { type: 'InternalDNS', address: hostname },
      ],
    };
    await management.setStatus(AgentMachines, agentMachine, status, client);

    const guest = tenantIn(world, seen.metadata.namespace)?.cluster;
    const node = guest?.cache(Nodes).get({ name: hostname });
    if (!guest || !node || !status.ready || node.spec?.providerID) return;
    // Stands in for the GPU operator's device plugin.
    const gpus = acceleratorsOf(agent) > 0 ? { 'nvidia.com/gpu': `${acceleratorsOf(agent)}` } : {};
    await guest.setStatus(Nodes, node, { capacity: gpus, allocatable: gpus });
    await guest.update(Nodes, node, { spec: { providerID } });
  }

  async function release(provider: Provider, agentMachine: AgentMachine, machine: Machine): Promise<void> {
    if (!waitsAtHook(machine)) return;
    const claimed = claimedBy(agentMachine);
    if (claimed) {
      await report(provider, agentMachine, claimed);
      agents.absorb(await provider.client.patch(Agents, claimed.metadata, claimPatch(claimed)));
      return;
    }
    const agent = agentMachine.status?.agentRef && agents.get(agentMachine.status.agentRef);
    if (agent && !/unbound$|pending-user-action$/.test(stateOf(agent) ?? '') && !agent.spec.clusterDeploymentName)
      return;
    await setHook(provider, machine, false);
    await management.setFinalizer(AgentMachines, agentMachine, FINALIZER, false, provider.client);
  }

  const loop = management.control('agent-machines', AgentMachines, async (seen) => {
    const { namespace, ownerReferences } = seen.metadata;
    const provider = await providerIn(namespace);
    const owner = ownerReferences?.find(({ kind }) => kind === Machines.kind);
    const machine = owner && machines.get({ namespace, name: owner.name });
    if (!provider) return;
    if (isDeleting(seen) && machine?.metadata.annotations?.[HOOK] === undefined) {
      await management.setFinalizer(AgentMachines, seen, FINALIZER, false, provider.client);
      return;
    }
    if (!machine) return;
    if (isDeleting(machine)) return void (await release(provider, seen, machine));

    await setHook(provider, machine, true);
    // An AgentMachine that is deleted first, as with its NodePool, waits for its Machine to reach the hook.
    if (isDeleting(seen)) return;
    const agentMachine = await management.setFinalizer(AgentMachines, seen, FINALIZER, true, provider.client);
    const agent = claimedBy(agentMachine);
    if (agent) return void (await report(provider, agentMachine, agent));
    if (agentMachine.status?.agentRef) return;
    // It has one worker, so two claims never race.
    const turn = (): Promise<void> => claim(provider, agentMachine, machine);
    await (lastClaim = lastClaim.then(turn, turn));
  });

  // It does not watch AgentClusters: an AgentMachine that came first idles until something else wakes it.
  loop.on(Agents).on(Deployments);
  loop.on(Machines, ({ metadata, spec }) => [
    { namespace: metadata.namespace, name: spec.infrastructureRef.name ?? '' },
  ]);
  for (const { cluster } of world.tenants) loop.on(Nodes, undefined, cluster);
}

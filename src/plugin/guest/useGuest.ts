import { inVersion, type Ref } from '../../api/object';
import type { GuestStatus } from '../../api/ours/maintenance';
import { NodePoolReports } from '../../api/ours/pools';
import { type Machine, Machines, NODE_POOL_KEY } from '../../api/upstream/hypershift';
import { type VirtualMachine, VirtualMachineInstances } from '../../api/upstream/kubevirt';
import { useList, useObject, type Watch } from '../shared/cluster/watch';

interface Guest {
  tenant?: Ref;
  nodePool?: string;
  guestNode?: string;
  host?: string;
  /** The tenant may yet become known. */
  isIdentifying?: boolean;
}

const NewerMachines = inVersion(Machines, 'v1beta2');

/** In whichever version answers: the other may not be served, or may need a conversion webhook that is down. */
function useMachines(namespace: string | undefined): Watch<Machine[]> {
  const older = useList(Machines, { namespace });
  const needsNewer = older.state === 'notInstalled' || older.state === 'failed';
  const newer = useList(NewerMachines, needsNewer ? { namespace } : null);
  return needsNewer ? newer : older;
}

/** Who a VM works for, from whatever the viewer may read. The last maintenance fills the gaps. */
export function useGuest({ metadata: { namespace, name } }: VirtualMachine, last: GuestStatus = {}): Guest {
  const instance = useObject(VirtualMachineInstances, { namespace, name });
  // A Machine beside the VM names the tenant's namespace, which is all that a tenant's owner may list.
  const machines = useMachines(namespace);
  const machine = machines.data.find(({ spec }) => spec.infrastructureRef.name === name);
  const tenantNamespace = machine?.metadata.annotations?.[NODE_POOL_KEY]?.split('/')[0] ?? last.tenant?.namespace;
  const reports = useList(NodePoolReports, machines.state === 'loading' ? null : { namespace: tenantNamespace });

  const host = instance.data?.status?.nodeName;
  for (const report of reports.data) {
    for (const pool of report.status?.pools ?? []) {
      const node = pool.nodes.find(({ vm }) => vm?.name === name && vm.namespace === namespace);
      if (node) return { tenant: report.metadata, nodePool: pool.name, guestNode: node.name, host };
    }
  }
  return {
    tenant: last.tenant,
    nodePool: last.nodePool,
    guestNode: machine?.status?.nodeRef?.name ?? last.guestNode,
    host,
    isIdentifying: machines.state === 'loading' || reports.state === 'loading',
  };
}

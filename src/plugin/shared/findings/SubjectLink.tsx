import type { ReactNode } from 'react';
import { keyOf } from '../../../api/object';
import { GuestMaintenances, HostMaintenances, type Subject } from '../../../api/ours/maintenance';
import { NodePoolMoves } from '../../../api/ours/pools';
import { HostRollouts } from '../../../api/ours/rollouts';
import { HostedClusters, NodePools } from '../../../api/upstream/hypershift';
import { Leases, Nodes, PersistentVolumes, PodDisruptionBudgets, Pods } from '../../../api/upstream/kubernetes';
import { Migrations, VirtualMachineInstances, VirtualMachines } from '../../../api/upstream/kubevirt';
import { useT } from '../i18n';
import { ObjectLink } from '../ObjectLink';

const LINKABLE = [
  GuestMaintenances,
  HostedClusters,
  HostMaintenances,
  HostRollouts,
  Leases,
  Migrations,
  NodePoolMoves,
  NodePools,
  Nodes,
  PersistentVolumes,
  PodDisruptionBudgets,
  Pods,
  VirtualMachineInstances,
  VirtualMachines,
];

/** An object in a tenant has no page in this console, so it is named in full instead. */
export function SubjectLink({ subject }: { subject: Subject }): ReactNode {
  const t = useT();
  const resource = LINKABLE.find(({ kind }) => kind === subject.kind);
  if (resource && !subject.inTenant) return <ObjectLink resource={resource} to={subject} />;
  return (
    <span>
      {subject.inTenant ? t("Tenant's {{kind}}", { kind: subject.kind }) : subject.kind} <code>{keyOf(subject)}</code>
    </span>
  );
}

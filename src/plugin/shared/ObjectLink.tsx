import { ResourceIcon, ResourceLink } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import type { Ref, Resource } from '../../api/object';
import { HostedClusters } from '../../api/upstream/hypershift';
import { Nodes } from '../../api/upstream/kubernetes';
import { VirtualMachines } from '../../api/upstream/kubevirt';
import { groupVersionKindOf } from './cluster/models';
import { MAINTENANCE_TAB, NODE_POOLS_TAB, pathOf } from './paths';
import { Link } from './router';
import './shared.css';

interface Props {
  resource: Resource;
  to: Ref | undefined;
  /** Opens this tab of the object's page. */
  tab?: string;
}

/** The console's own link needs it too: a narrow column would break its name anywhere. */
const LINK = 'guest-drain-link';

export function ObjectLink({ resource, to, tab }: Props): ReactNode {
  if (!to) return '-';
  const groupVersionKind = groupVersionKindOf(resource);
  if (!tab) {
    const { name, namespace } = to;
    return <ResourceLink className={LINK} groupVersionKind={groupVersionKind} name={name} namespace={namespace} />;
  }
  return (
    <span className={LINK}>
      <ResourceIcon groupVersionKind={groupVersionKind} />
      <Link to={pathOf(resource, to, tab)}>{to.name}</Link>
    </span>
  );
}

// Each of these opens our own tab of the object's page.

export const TenantLink = ({ to }: Pick<Props, 'to'>): ReactNode => (
  <ObjectLink resource={HostedClusters} to={to} tab={NODE_POOLS_TAB} />
);

export const VirtualMachineLink = ({ to }: Pick<Props, 'to'>): ReactNode => (
  <ObjectLink resource={VirtualMachines} to={to} tab={MAINTENANCE_TAB} />
);

export const HostLink = ({ name }: { name: string | undefined }): ReactNode => (
  <ObjectLink resource={Nodes} to={name ? { name } : undefined} tab={MAINTENANCE_TAB} />
);

import { ResourceIcon, ResourceLink } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Ref, Resource } from '../../api/object';
import { groupVersionKindOf, pathOf } from './models';
import './shared.css';

interface Props {
  resource: Resource;
  to: Ref | undefined;
  /** Opens this tab of the object's page. */
  tab?: string;
}

export function ObjectLink({ resource, to, tab }: Props): ReactNode {
  if (!to) return '-';
  const groupVersionKind = groupVersionKindOf(resource);
  if (!tab) return <ResourceLink groupVersionKind={groupVersionKind} name={to.name} namespace={to.namespace} />;
  return (
    <span className="guest-drain-link">
      <ResourceIcon groupVersionKind={groupVersionKind} />
      <Link to={pathOf(resource, to, tab)}>{to.name}</Link>
    </span>
  );
}

import type { NodeKind, NodeStatus, ResolvedExtension } from '@openshift-console/dynamic-plugin-sdk';
import { isNodeStatus } from '@openshift-console/dynamic-plugin-sdk/lib/extensions/node';
import { useResolvedExtensions } from '@openshift/dynamic-plugin-sdk';
import { Button, Popover } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { type Condition, hasCondition, type KubeObject } from '../../../src/api/object';
import { useK8sWatchResources } from '../sdk';

export interface Listed extends KubeObject {
  spec?: { unschedulable?: boolean };
  status?: { printableStatus?: string; conditions?: Condition[] };
}

function PluginStatus({ node, extension }: { node: NodeKind; extension: ResolvedExtension<NodeStatus> }): ReactNode {
  const { title, isActive, PopoverContent, resources: watches = {} } = extension.properties;
  const resources = useK8sWatchResources(watches);
  if (!isActive(node, resources)) return null;
  return (
    <div>
      <Popover headerContent="Node status" bodyContent={<PopoverContent node={node} resources={resources} />}>
        <Button variant="link" isInline>
          {title}
        </Button>
      </Popover>
    </div>
  );
}

function HostStatus({ node }: { node: Listed }): ReactNode {
  const [extensions] = useResolvedExtensions<NodeStatus>(isNodeStatus);
  return (
    <>
      {hasCondition(node, 'Ready') ? 'Ready' : 'Not ready'}
      {node.spec?.unschedulable && ', scheduling disabled'}
      {extensions.map((extension) => (
        <PluginStatus key={extension.uid} node={node as NodeKind} extension={extension} />
      ))}
    </>
  );
}

export function Status({ object }: { object: Listed }): ReactNode {
  if (object.kind === 'Node') return <HostStatus node={object} />;
  return object.status?.printableStatus ?? (hasCondition(object, 'Available') ? 'Available' : '-');
}

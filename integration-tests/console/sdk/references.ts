import type { K8sGroupVersionKind } from '@openshift-console/dynamic-plugin-sdk';

export const referenceOf = ({ group, version, kind }: Partial<K8sGroupVersionKind>): string =>
  [group || 'core', version, kind].join('~');

/** The real console's addresses, so that the plugin's links work in both. */
export function pathOf(model: Partial<K8sGroupVersionKind>, name: string, namespace?: string): string {
  const segment = model.kind === 'Node' ? 'nodes' : referenceOf(model);
  return `/k8s/${namespace ? `ns/${namespace}` : 'cluster'}/${segment}/${name}`;
}

export function parseReference(segment: string): K8sGroupVersionKind {
  const [group, version = '', kind = ''] = (segment === 'nodes' ? 'core~v1~Node' : segment).split('~');
  return { group: group === 'core' ? undefined : group, version, kind };
}

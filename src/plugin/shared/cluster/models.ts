import type { K8sGroupVersionKind, K8sModel } from '@openshift-console/dynamic-plugin-sdk';
import type { Resource } from '../../../api/object';

export function groupVersionKindOf({ apiVersion, kind }: Resource): K8sGroupVersionKind {
  const [version = '', group] = apiVersion.split('/').reverse();
  return { group, version, kind };
}

/** Enough of a model for the SDK to build a URL. It adds a namespace only when the object has one. */
export function modelOf(resource: Resource): K8sModel {
  const { group, version, kind } = groupVersionKindOf(resource);
  const names = { kind, plural: resource.plural, abbr: kind, label: kind, labelPlural: kind };
  return { apiGroup: group, apiVersion: version, namespaced: true, ...names };
}

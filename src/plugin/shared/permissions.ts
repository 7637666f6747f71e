import {
  type AccessReviewResourceAttributes,
  type K8sVerb,
  useAccessReview,
} from '@openshift-console/dynamic-plugin-sdk';
import type { Resource } from '../../api/object';
import type { Translate } from './i18n';
import { groupVersionKindOf } from './models';

export type Access = AccessReviewResourceAttributes;

export const accessTo = (verb: K8sVerb | 'force', resource: Resource, namespace?: string): Access => ({
  verb: verb as K8sVerb,
  group: groupVersionKindOf(resource).group,
  resource: resource.plural,
  namespace,
});

export const describeLack = (t: Translate, { verb, resource }: Access): string =>
  t('You need the permission "{{verb}}" on {{resource}}.', { verb, resource });

/** Undefined until the server has answered. */
export function usePermission(access: Access): boolean | undefined {
  const [allowed, loading] = useAccessReview(access);
  return loading ? undefined : allowed;
}

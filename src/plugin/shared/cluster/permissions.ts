import {
  type AccessReviewResourceAttributes,
  type K8sVerb,
  useAccessReview,
} from '@openshift-console/dynamic-plugin-sdk';
import type { Resource } from '../../../api/object';
import type { Permission } from '../../../core/requests/rights';
import { type Translate, useT } from '../i18n';
import { groupVersionKindOf } from './models';

export type Access = AccessReviewResourceAttributes;

export const accessTo = (verb: K8sVerb | 'force', resource: Resource, namespace?: string, name?: string): Access => ({
  verb: verb as K8sVerb,
  group: groupVersionKindOf(resource).group,
  resource: resource.plural,
  namespace,
  name,
});

export const asAccess = (permission: Permission): Access => permission as Access;

export const describeLack = (t: Translate, { verb, resource, subresource }: Access): string =>
  t('You need the permission "{{verb}}" on {{resource}}.', {
    verb,
    resource: subresource ? `${resource}/${subresource}` : resource,
  });

/** Undefined until the server has answered. */
export function usePermission(access: Access): boolean | undefined {
  const [allowed, loading] = useAccessReview(access);
  return loading ? undefined : allowed;
}

/** All that one action needs: at most four, which is what forcing takes. */
export type Rights = [Access, ...Access[]];

export interface Clearance {
  /** False until the server has answered. */
  isAllowed: boolean;
  /** Names a missing permission, once the server has said that it is missing. */
  whyNot?: string;
}

/** The SDK's hook asks about one right. It remembers answers, so a spare call that repeats the first costs nothing. */
export function usePermissions(access: Access | Rights): Clearance {
  const t = useT();
  const rights: Rights = Array.isArray(access) ? access : [access];
  const [first, second = first, third = first, fourth = first] = rights;
  const answers = [usePermission(first), usePermission(second), usePermission(third), usePermission(fourth)];
  const lack = rights[answers.indexOf(false)];
  return { isAllowed: answers.every(Boolean), whyNot: lack && describeLack(t, lack) };
}

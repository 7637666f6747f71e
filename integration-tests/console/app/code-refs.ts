import type { CodeRef } from '@openshift/dynamic-plugin-sdk';
import { type ComponentType, lazy } from 'react';

const components = new WeakMap<object, ComponentType<object>>();

/** Fetches a view's code when it is first shown, and keeps its identity so that it never remounts. */
export function componentOf(reference: CodeRef<unknown>): ComponentType<object> {
  const component =
    components.get(reference) ?? lazy(async () => ({ default: (await reference()) as ComponentType<object> }));
  components.set(reference, component);
  return component;
}

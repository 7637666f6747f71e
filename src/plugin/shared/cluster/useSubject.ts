import type { Patch } from '@openshift-console/dynamic-plugin-sdk';
import { useState } from 'react';
import type { KubeObject, Resource } from '../../../api/object';
import { useT } from '../i18n';
import { useObject } from './watch';
import { type Facts, patch, remove, setSpec, versionSeen } from './write';

/** How a dialog's subject stands, compared with what the user has seen. */
export interface Standing {
  /** Why there is nothing left to do. */
  whyOver?: string;
  hasChanged: boolean;
  /** The user has looked at the change. */
  accept: () => void;
}

/** Its writes fail, and change nothing, unless the server's object is still the one on the screen. */
export interface Subject<T> extends Standing {
  /** As it is now, or as the dialog opened with it if it is gone. */
  object: T;
  patch: (operations: Patch[]) => Promise<void>;
  setSpec: (field: string, value: unknown) => Promise<void>;
  remove: () => Promise<void>;
}

interface Options<T> {
  /** Leave out whatever ticks on by itself: each change must be accepted. */
  facts?: Facts<T>;
  whyOver?: (object: T) => string | undefined;
}

/** `opened` is the first version that the user saw. Both are undefined until there is one to see. */
export function useStanding(opened: string | undefined, current: string | undefined): Standing {
  const [accepted, setAccepted] = useState(opened);
  if (accepted === undefined && opened !== undefined) setAccepted(opened);
  return { hasChanged: current !== undefined && accepted !== current, accept: () => setAccepted(current) };
}

/** Follows the object that a dialog was opened for. A namesake is another object. */
export function useSubject<T extends KubeObject>(
  resource: Resource<T>,
  opened: T,
  { facts, whyOver }: Options<T> = {},
): Subject<T> {
  const t = useT();
  const { data, state } = useObject(resource, opened.metadata);
  const object = data?.metadata.uid === opened.metadata.uid ? data : opened;
  const isGone = state === 'ready' && object !== data;
  const allFacts: Facts<T> = (it) => [facts?.(it), whyOver?.(it)];
  return {
    ...useStanding(versionSeen(opened, facts), versionSeen(object, facts)),
    whyOver: isGone ? t('{{name}} has been deleted', { name: opened.metadata.name }) : whyOver?.(object),
    object,
    patch: (operations) => patch(resource, object, operations, allFacts),
    setSpec: (field, value) => setSpec(resource, object, field, value, allFacts),
    remove: () => remove(resource, object, allFacts),
  };
}

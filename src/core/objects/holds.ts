import { keyOf, type KubeObject, type Metadata } from '../../api/object';
import { HOLD_ANNOTATION, MAINTENANCE_LABEL, NOTICE_ANNOTATION } from '../../api/ours/labels';
import type { ManagementCluster } from './cluster';
import { toTimestamp } from './units';

/** What a holder needs on a Node or Machine. */
export interface Marks {
  cordon?: boolean;
  /** A cordon that is there already becomes ours to lift, because whoever set it never will. */
  adoptsCordon?: boolean;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

/** Null stands for absent, as in a merge patch. */
type Values = Record<string, string | null>;

/**
 * Stored on the held object, in the same write as the changes it lists. So we give back exactly what we changed,
 * whenever we crash, and if the object is recreated the changes and their record vanish together.
 */
export interface Hold {
  holders: string[];
  /** When we last had to change something. */
  since: string;
  /** True if the cordon is ours. */
  cordon: boolean;
  /** The values to put back. */
  labels: Values;
  annotations: Values;
}

export interface HoldPatch {
  metadata: { labels: Values; annotations: Values };
  spec?: { unschedulable: true | null };
}

/** For this long after a cordon, the scheduler may still bind a pod that it placed before it saw it. */
export const SETTLE_MS = 500;

export const holderName = (kind: string, { metadata }: KubeObject): string => `${kind} ${keyOf(metadata)}`;

export function isHolderGone(holder: string, management: ManagementCluster): boolean {
  const [kind, key = ''] = holder.split(' ');
  if (kind === 'HostMaintenance') {
    const request = management.hostMaintenances.get({ name: key });
    return !request || request.status?.phase === 'Ended';
  }
  return (
    kind === 'GuestMaintenance' && !management.unfinishedMaintenances().some(({ metadata }) => keyOf(metadata) === key)
  );
}

type Holdable = KubeObject & { spec?: object };

const isUnschedulable = ({ spec }: Holdable): boolean => !!spec && 'unschedulable' in spec && !!spec.unschedulable;

const valuesIn = (stored: unknown): Values =>
  Object.fromEntries(Object.entries(stored ?? {}).filter(([, value]) => value === null || typeof value === 'string'));

/** A tenant's administrator can write anything here. What we cannot read is not our hold. */
export function holdOn({ metadata }: Holdable): Hold | undefined {
  const text = metadata.annotations?.[HOLD_ANNOTATION];
  if (text === undefined) return undefined;
  try {
    const { holders, since, cordon, labels, annotations } = JSON.parse(text) as Hold;
    return {
      holders: holders.map(String),
      since: toTimestamp(Date.parse(since)),
      cordon: cordon === true,
      labels: valuesIn(labels),
      annotations: valuesIn(annotations),
    };
  } catch {
    return undefined;
  }
}

export const isCordonedByOthers = (node: Holdable): boolean => isUnschedulable(node) && !holdOn(node)?.cordon;

/**
 * The first whole second of our hold on a cordoned node, or Infinity before there is one. Creation times are cut to
 * whole seconds, so only a pod that is stamped with this second or a later one is known to be younger than the cordon.
 */
export function closedSince(node: Holdable | undefined): number {
  const since = node && isUnschedulable(node) ? holdOn(node)?.since : undefined;
  return since ? (Math.floor(Date.parse(since) / 1000) + 1) * 1000 : Infinity;
}

/** A value that an earlier holder set is left alone, or two holders would overwrite each other for ever. */
function unmet(wanted: Values = {}, present: Values = {}, recorded: Values = {}): Values {
  const isMet = (key: string): boolean => present[key] === wanted[key] || (key in recorded && key in present);
  return Object.fromEntries(Object.entries(wanted).filter(([key]) => !isMet(key)));
}

const valuesBefore = (changes: Values, present: Values = {}): Values =>
  Object.fromEntries(Object.keys(changes).map((key) => [key, present[key] ?? null]));

/** A hold takes the place of a notice of planned work, which may be over by the time that the hold ends. */
function withoutNotice(metadata: Metadata): Metadata {
  const { [MAINTENANCE_LABEL]: label, ...labels } = metadata.labels ?? {};
  const { [NOTICE_ANNOTATION]: notice, ...annotations } = metadata.annotations ?? {};
  return { ...metadata, labels, annotations };
}

/** The patch that makes the marks true, if they are not. It must be sent with the object's resourceVersion. */
export function takeHold(object: Holdable, holder: string, marks: Marks, now: number): HoldPatch | undefined {
  const hold = holdOn(object);
  const metadata = hold ? object.metadata : withoutNotice(object.metadata);
  const labels = unmet(marks.labels, metadata.labels, hold?.labels);
  const annotations = unmet(marks.annotations, metadata.annotations, hold?.annotations);
  const cordon = marks.cordon === true && (!isUnschedulable(object) || (marks.adoptsCordon === true && !hold?.cordon));
  const changes = cordon || Object.keys({ ...labels, ...annotations }).length > 0;
  if (!changes && hold?.holders.includes(holder)) return undefined;

  const next: Hold = {
    holders: [...new Set([...(hold?.holders ?? []), holder])],
    since: hold && !changes ? hold.since : toTimestamp(now),
    cordon: cordon || hold?.cordon === true,
    labels: { ...valuesBefore(labels, metadata.labels), ...hold?.labels },
    annotations: { ...valuesBefore(annotations, metadata.annotations), ...hold?.annotations },
  };
  return {
    metadata: { labels, annotations: { ...annotations, [HOLD_ANNOTATION]: JSON.stringify(next) } },
    ...(cordon && { spec: { unschedulable: true } }),
  };
}

/** A mutating webhook can accept a patch and undo it in the same write. */
export function hasTakenEffect({ metadata, spec }: HoldPatch, object: Holdable): boolean {
  const holds = (wanted: Values, present: Values = {}): boolean =>
    Object.entries(wanted).every(([key, value]) => (present[key] ?? null) === value);
  return (
    holds(metadata.labels, object.metadata.labels) &&
    holds(metadata.annotations, object.metadata.annotations) &&
    (!spec || isUnschedulable(object) === (spec.unschedulable === true))
  );
}

export interface ReleaseOptions {
  /** Someone else has come to rely on the cordon. */
  keepCordon?: boolean;
  /** Lets go for holders that vanished without doing so, as when a finalizer is removed by hand. */
  isGone?: (holder: string) => boolean;
}

/** The last holder to leave gives everything back. */
export function releaseHold(object: Holdable, holder: string, options: ReleaseOptions = {}): HoldPatch | undefined {
  const hold = holdOn(object);
  if (!hold?.holders.includes(holder)) return undefined;

  const cordon = hold.cordon && !options.keepCordon;
  const holders = hold.holders.filter((other) => other !== holder && !options.isGone?.(other));
  if (holders.length > 0) {
    return {
      metadata: { labels: {}, annotations: { [HOLD_ANNOTATION]: JSON.stringify({ ...hold, holders, cordon }) } },
    };
  }
  return {
    metadata: { labels: hold.labels, annotations: { ...hold.annotations, [HOLD_ANNOTATION]: null } },
    ...(cordon && { spec: { unschedulable: null } }),
  };
}

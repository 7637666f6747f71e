import type { MaintenancePolicy, Policy } from '../../api/ours/maintenance';
import { parseCount, parseCountOrPercentage, parseTimeSpan } from '../../core/objects/input';
import type { Translate } from '../shared/i18n';

type Spec = MaintenancePolicy['spec'];
type Value = string | number;

const GROUPS = ['drain', 'notice'] as const;
type Group = (typeof GROUPS)[number];

export type SettingName = Exclude<keyof Policy, Group> | { [G in Group]: `${G}.${keyof Policy[G] & string}` }[Group];

/** What the user has typed or chosen. Empty means the default. */
export type Edits = Partial<Record<SettingName, string>>;

export interface Setting {
  label: string;
  help: string;
  /** The label of each value, for a setting that is chosen. */
  choices?: Record<string, string>;
  /** For a setting that is typed. `parse` gives undefined for text that it cannot use. */
  input?: { parse: (text: string) => Value | undefined; error: string };
}

export function settingsOf(t: Translate): Record<SettingName, Setting> {
  const duration = { parse: parseTimeSpan, error: t('Enter a duration with units, such as 90s or 1h30m.') };
  const deleteOrBlock = { Delete: t('Evict them'), Block: t('Wait for someone to remove them') };
  return {
    protection: {
      label: t('Protection'),
      help: t('Unless it is on, only explicit requests drain a guest. Observing records each VM that goes down.'),
      choices: { Enabled: t('On'), Observe: t('Observe'), Disabled: t('Off') },
    },
    maxUnavailable: {
      label: t('Unavailable nodes'),
      help: t('How many may be out at once: a count or a percentage.'),
      input: {
        parse: parseCountOrPercentage,
        error: t('Enter a count of at least 1, or a percentage from 1% to 100%.'),
      },
    },
    liveMigration: {
      label: t('Live migration'),
      help: t("Whether a VM's address survives a migration."),
      choices: { Auto: t('Safe only with OVN-Kubernetes'), Safe: t('Safe'), Unsafe: t('Unsafe') },
    },
    drainBeforeMigration: {
      label: t('Drain before a safe migration'),
      help: t('An unsafe migration is always drained first.'),
      choices: { ForMaintenance: t('For maintenance'), Always: t('Always'), OnlyIfUnsafe: t('Never') },
    },
    whenCannotMigrate: {
      label: t('If a VM cannot migrate'),
      help: t('Also when migration would be unsafe.'),
      choices: { Restart: t('Restart'), Wait: t('Wait') },
    },
    migrationAttempts: {
      label: t('Migration attempts'),
      help: t('After these, the VM counts as unable to migrate.'),
      input: { parse: (text) => parseCount(text, [1, 10]), error: t('Enter a whole number from 1 to 10.') },
    },
    'drain.timeout': {
      label: t('Drain timeout'),
      help: t("0s is no limit. If empty, the NodePool's own comes first."),
      input: duration,
    },
    'drain.onTimeout': {
      label: t('At the drain timeout'),
      help: t('Forcing cuts the remaining pods short, on record.'),
      choices: { Wait: t('Keep waiting and alert'), Force: t('Force') },
    },
    'drain.emptyDir': {
      label: t('Pods with emptyDir data'),
      help: t('Eviction loses that data.'),
      choices: deleteOrBlock,
    },
    'drain.unmanagedPods': {
      label: t('Pods that nothing recreates'),
      help: t('Eviction ends them for good.'),
      choices: deleteOrBlock,
    },
    'drain.awaitJobs': {
      label: t('Jobs to wait for'),
      help: t('They finish before any pod is evicted. The drain timeout still applies.'),
      choices: { Marked: t('Those marked as not to be disrupted'), All: t('Every running Job'), None: t('None') },
    },
    'drain.surge': {
      label: t("A Deployment's only replica"),
      help: t('A tenant can override this for a Deployment.'),
      choices: { Never: t('Evict it, then replace it'), WhenSafe: t('Replace it first, where that is safe') },
    },
    'drain.whenPodsDoNotFit': {
      label: t('Pods that fit on no other guest'),
      help: t('Choosing a spare guest needs the permission to create NodePools.'),
      choices: { Evict: t('Evict them last'), Wait: t('Wait for room'), AddGuest: t('Add a spare guest meanwhile') },
    },
    'drain.loadBalancerDelay': {
      label: t('Load balancer delay'),
      help: t('The least time from leaving load balancers to moving the VM.'),
      input: duration,
    },
    recoveryTimeout: {
      label: t('Recovery timeout'),
      help: t('How long displaced workloads are awaited.'),
      input: duration,
    },
    'notice.lead': {
      label: t('Notice to the tenant'),
      help: t("How long work is shown on the guest's Node before any drain, even an upgrade's."),
      input: duration,
    },
    'notice.maxPostpone': {
      label: t('Longest postponement'),
      help: t('For how long, in all, the tenant may put work off. 0s allows none.'),
      input: duration,
    },
  };
}

export const entriesOf = (settings: Record<SettingName, Setting>): [SettingName, Setting][] =>
  Object.entries(settings) as [SettingName, Setting][];

function placeOf(name: SettingName): { group?: Group; field: string } {
  const group = GROUPS.find((one) => name.startsWith(`${one}.`));
  return { group, field: name.replace(`${group}.`, '') };
}

export function valueOf(spec: Spec, name: SettingName): string {
  const { group, field } = placeOf(name);
  const { drain, notice, ...ungrouped } = spec;
  const values: Record<string, Value | undefined> = group ? { ...spec[group] } : ungrouped;
  return String(values[field] ?? '');
}

export const describeValue = ({ choices }: Setting, value: string): string => choices?.[value] ?? value;

export const errorOf = ({ input }: Setting, text = ''): string | undefined =>
  text.trim() && input && input.parse(text) === undefined ? input.error : undefined;

/** Changes only what was edited, so that someone else's change to another setting survives. */
export function applyEdits(
  settings: Record<SettingName, Setting>,
  { drain, notice, ...ungrouped }: Spec,
  edits: Edits,
): Spec {
  const spec: Record<string, unknown> = ungrouped;
  const groups: Record<Group, Record<string, unknown>> = { drain: { ...drain }, notice: { ...notice } };
  for (const [name, { input }] of entriesOf(settings)) {
    const text = edits[name]?.trim();
    if (text === undefined) continue;
    const { group, field } = placeOf(name);
    const values = group ? groups[group] : spec;
    values[field] = (input ? input.parse(text) : text) || undefined;
  }
  for (const group of GROUPS) if (Object.values(groups[group]).some(Boolean)) spec[group] = groups[group];
  return spec;
}

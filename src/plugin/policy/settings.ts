import type { MaintenancePolicy, Policy } from '../../api/ours/maintenance';
import { parseCount, parseCountOrPercentage, parseTimeSpan } from '../shared/forms/input';
import type { Translate } from '../shared/i18n';

type Spec = MaintenancePolicy['spec'];
type Value = string | number;

export type SettingName = Exclude<keyof Policy, 'drain'> | `drain.${keyof Policy['drain']}`;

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
      help: t('When off, only explicit requests drain a guest.'),
      choices: { Enabled: t('On'), Disabled: t('Off') },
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
  };
}

export const entriesOf = (settings: Record<SettingName, Setting>): [SettingName, Setting][] =>
  Object.entries(settings) as [SettingName, Setting][];

export function valueOf({ drain, ...rest }: Spec, name: SettingName): string {
  const values: Record<string, Value | undefined> = name.startsWith('drain.') ? { ...drain } : rest;
  return String(values[name.replace('drain.', '')] ?? '');
}

export const describeValue = ({ choices }: Setting, value: string): string => choices?.[value] ?? value;

export const errorOf = ({ input }: Setting, text = ''): string | undefined =>
  text.trim() && input && input.parse(text) === undefined ? input.error : undefined;

/** Changes only what was edited, so that someone else's change to another setting survives. */
export function applyEdits(
  settings: Record<SettingName, Setting>,
  { drain: oldDrain, ...rest }: Spec,
  edits: Edits,
): Spec {
  const spec: Record<string, unknown> = rest;
  const drain: Record<string, unknown> = { ...oldDrain };
  for (const [name, { input }] of entriesOf(settings)) {
    const text = edits[name]?.trim();
    if (text === undefined) continue;
    const values = name.startsWith('drain.') ? drain : spec;
    values[name.replace('drain.', '')] = (input ? input.parse(text) : text) || undefined;
  }
  return Object.values(drain).some(Boolean) ? { ...spec, drain } : spec;
}

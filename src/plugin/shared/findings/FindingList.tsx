import { type AlertProps, Stack } from '@patternfly/react-core';
import { OutlinedClockIcon } from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import { keyOf, type Ref } from '../../../api/object';
import type { StoredBlocker, Warning } from '../../../api/ours/maintenance';
import { VirtualMachines } from '../../../api/upstream/kubevirt';
import { groupBy } from '../../../core/objects/group-by';
import { AndMore } from '../AndMore';
import { Elapsed } from '../Elapsed';
import { type Translate, useT } from '../i18n';
import { InlineAlert } from '../InlineAlert';
import { HostLink, TenantLink, VirtualMachineLink } from '../ObjectLink';
import type { FindingText } from '../vocabulary';
import { SubjectLink } from './SubjectLink';
import '../shared.css';

/** `vm` and `host` say whose finding it is, where those of several are shown together. */
type WithReason<T, Reason> = Omit<T, 'reason'> & { reason: Reason; vm?: Ref; host?: string };

export interface FindingsProps<B, W> {
  blockers?: WithReason<StoredBlocker, B>[];
  warnings?: WithReason<Warning, W>[];
  /** A plan's findings are drawn more lightly, and have no age. */
  isPreview?: boolean;
  /** Its warnings are the first thing to read, and are drawn in full. */
  leads?: boolean;
}

interface Vocabulary<B, W> {
  blockerText: (t: Translate, reason: B) => FindingText;
  warningText: (t: Translate, reason: W) => FindingText;
}

/** One alert for each reason, with its objects and its remedy. Those that need a person come first. */
export function FindingList<B extends string, W extends string>(
  props: FindingsProps<B, W> & Vocabulary<B, W>,
): ReactNode {
  const { blockers = [], warnings = [], isPreview, leads, blockerText, warningText } = props;
  const t = useT();
  if (blockers.length + warnings.length === 0) return null;

  const blockerAlerts = (selfResolving: boolean, look: Partial<AlertProps>): ReactNode =>
    groupBy(
      blockers.filter((blocker) => blocker.selfResolving === selfResolving),
      ({ reason }) => reason,
    ).map(([reason, group]) => (
      <Finding
        key={reason}
        text={blockerText(t, reason)}
        group={group}
        look={{ ...look, isPlain: isPreview }}
        isTimed={!isPreview}
      />
    ));
  const warningAlerts = (variant: 'warning' | 'info'): ReactNode =>
    groupBy(warnings, ({ reason }) => reason)
      .map(([reason, group]) => ({ reason, group, text: warningText(t, reason) }))
      .filter(({ text }) => variant === (text.isInformation ? 'info' : 'warning'))
      .map(({ reason, ...finding }) => <Finding key={reason} {...finding} look={{ variant, isPlain: !leads }} />);
  return (
    <Stack hasGutter className="guest-drain-findings">
      {blockerAlerts(false, { variant: 'danger', variantLabel: t('Needs action') })}
      {blockerAlerts(true, { variant: 'info', variantLabel: t('Waiting'), customIcon: <OutlinedClockIcon /> })}
      {warningAlerts('warning')}
      {warningAlerts('info')}
    </Stack>
  );
}

interface FindingProps {
  text: FindingText;
  group: (WithReason<StoredBlocker, string> | WithReason<Warning, string>)[];
  look: Partial<AlertProps>;
  isTimed?: boolean;
}

const MAX_LISTED = 5;

function Finding({ text: { title, remedy, describe = String }, group, look, isTimed }: FindingProps): ReactNode {
  const listed = group.slice(0, MAX_LISTED);
  // Each VM or host counts its own.
  const total = groupBy(group, ({ vm, host }) => (vm ? keyOf(vm) : host))
    .map(([, own]) => Math.max(own.length, ...own.map(({ count = 0 }) => count)))
    .reduce((sum, count) => sum + count);
  return (
    <InlineAlert title={title} {...look}>
      <ul className="guest-drain-findings__objects">
        {listed.map((finding, index) => (
          <li key={index}>
            {finding.host && finding.host !== finding.object?.name && <HostLink name={finding.host} />}
            {finding.tenant && finding.object?.inTenant && !finding.vm && <TenantLink to={finding.tenant} />}
            {finding.vm && <VirtualMachineLink to={finding.vm} />}
            {finding.object && !(finding.vm && finding.object.kind === VirtualMachines.kind) && (
              <SubjectLink subject={finding.object} />
            )}
            {finding.detail && <span>{describe(finding.detail)}</span>}
            {isTimed && 'since' in finding && (
              <span className="guest-drain-subtle">
                <OutlinedClockIcon /> <Elapsed since={finding.since} />
              </span>
            )}
          </li>
        ))}
      </ul>
      <AndMore total={total} listed={listed.length} />
      <p>{remedy || group[0]?.message}</p>
    </InlineAlert>
  );
}

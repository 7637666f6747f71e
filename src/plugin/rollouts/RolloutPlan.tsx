import { ExpandableSection, Label } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { keyOf } from '../../api/object';
import type { Estimate, HostRollout, RolloutHost, RolloutTenant } from '../../api/ours/rollouts';
import { besideOutages, downtimeOfRollout } from '../maintenance/downtime';
import { Outages } from '../maintenance/Outages';
import { Facts } from '../shared/Facts';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { type Look, LOOKS } from '../shared/looks';
import { PagedTable } from '../shared/PagedTable';
import { Subtle } from '../shared/Subtle';
import { formatDuration, formatTime } from '../shared/time';
import { withDetail } from '../shared/vocabulary';
import { RolloutFindings } from './RolloutFindings';
import { verdictOf } from './rollouts';
import { describeVerdict, rolloutWarningText, taskLabel, verdictLabel } from './text';
import { VmCounts } from './VmCounts';

const VERDICT_LOOKS: Record<RolloutTenant['verdict'], Look> = {
  Clear: LOOKS.good,
  Blocked: LOOKS.broken,
  Unknown: LOOKS.worrying,
};

const ALERT_VARIANTS = { Clear: 'success', Blocked: 'warning', Unknown: 'info' } as const;

function Assumptions({ estimate }: { estimate: Estimate }): ReactNode {
  const t = useT();
  return (
    <div>
      <Subtle>{t('The estimate assumes that nothing blocks, and these times:')}</Subtle>
      {estimate.assumptions.map(({ task, seconds, records: count }) => (
        <Subtle key={task}>
          {withDetail(
            `${taskLabel(t, task)}: ${formatDuration(t, seconds * 1000)}`,
            count > 0
              ? t('from {{count}} records', { count, defaultValue_one: 'from {{count}} record' })
              : t('a guess'),
          )}
        </Subtle>
      ))}
    </div>
  );
}

function HostFindings({
  host: { blockers = [], warnings = [], unlisted = 0, checkedAt, fits },
}: {
  host: RolloutHost;
}): ReactNode {
  const t = useT();
  const notes = warnings.filter(({ reason }) => rolloutWarningText(t, reason).isInformation).length;
  const counts = { blockers: blockers.length, warnings: warnings.length - notes, notes };
  const hasFindings = blockers.length + warnings.length + unlisted > 0;
  const summary =
    notes > 0
      ? t('Blockers: {{blockers}}, warnings: {{warnings}}, notes: {{notes}}', counts)
      : t('Blockers: {{blockers}}, warnings: {{warnings}}', counts);
  return (
    <>
      {fits === false && <Label {...LOOKS.broken}>{t('No room for its VMs')}</Label>}
      {hasFindings && (
        <ExpandableSection toggleText={summary + (unlisted > 0 ? ` (+${unlisted})` : '')}>
          <RolloutFindings blockers={blockers.map(withoutHost)} warnings={warnings.map(withoutHost)} isPreview />
          {unlisted > 0 && <Subtle>{t("The host's own preview lists the rest.")}</Subtle>}
        </ExpandableSection>
      )}
      {!hasFindings && fits !== false && (checkedAt ? t('None') : t('Not checked yet'))}
    </>
  );
}

const withoutHost = <T extends { host?: string }>(finding: T): T => ({ ...finding, host: undefined });

/** A dry run's answer: the order, what it costs each tenant, and what would be in the way. */
export function RolloutPlan({ rollout }: { rollout: HostRollout }): ReactNode {
  const t = useT();
  const { status = {} } = rollout;
  const { hosts = [], tenants = [], estimate } = status;
  return (
    <>
      <Outages {...downtimeOfRollout(rollout)} />
      <InlineAlert role="status" variant={ALERT_VARIANTS[verdictOf(rollout)]} title={describeVerdict(t, rollout)} />
      <Facts
        facts={[
          [t('VM moves'), status.moves],
          [t('Estimated time'), estimate && formatDuration(t, estimate.seconds * 1000)],
          [t('Estimated finish'), estimate?.finishAt && formatTime(estimate.finishAt)],
        ]}
      />
      {estimate && <Assumptions estimate={estimate} />}
      <RolloutFindings blockers={status.blockers} warnings={besideOutages(status.warnings)} isPreview />
      <PagedTable
        label={t('Hosts')}
        rows={hosts}
        keyOf={({ name }) => name}
        columns={[
          { title: t('Order'), cell: (host) => hosts.indexOf(host) + 1 },
          { title: t('Host'), cell: ({ name }) => name },
          { title: t('VMs now → at the end'), cell: (host) => <VmCounts host={host} hosts={hosts} /> },
          { title: t('VM moves'), cell: ({ moves }) => moves ?? '-' },
          { title: t('Findings'), width: 50, cell: (host) => <HostFindings host={host} /> },
        ]}
      />
      <PagedTable
        label={t('Tenants')}
        rows={tenants}
        keyOf={keyOf}
        columns={[
          { title: t('Tenant'), cell: ({ name }) => name },
          {
            title: t('Status'),
            cell: ({ verdict }) => <Label {...VERDICT_LOOKS[verdict]}>{verdictLabel(t, verdict)}</Label>,
          },
          { title: t('Migrations'), cell: ({ migrations }) => migrations },
          { title: t('Restarts'), cell: ({ restarts }) => restarts },
          { title: t('Hosts now → at the end'), cell: ({ hosts, hostsAtEnd }) => `${hosts} → ${hostsAtEnd}` },
        ]}
      />
    </>
  );
}

import { Label } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { keyOf } from '../../../api/object';
import type { DepartureStage } from '../../../api/ours/pool-reasons';
import type { Departure, MoveStatus } from '../../../api/ours/pools';
import { AndMore } from '../../shared/AndMore';
import { Elapsed } from '../../shared/Elapsed';
import { useT } from '../../shared/i18n';
import { type Look, LOOKS } from '../../shared/looks';
import { type Column, PagedTable } from '../../shared/PagedTable';
import { Subtle } from '../../shared/Subtle';
import { formatAmount, RESOURCE_NAMES, resourceLabel, type ResourceName } from '../text/labels';
import { departureLabel, obstacleLabel } from '../text/moves';

const STAGE_LOOKS: Record<DepartureStage, Look> = {
  Waiting: LOOKS.waiting,
  Evicting: LOOKS.working,
  Settling: LOOKS.working,
  Drained: LOOKS.paused,
  Draining: LOOKS.working,
  Recovering: LOOKS.working,
  Removed: LOOKS.good,
};

export function Departures({ status: { phase, departures = [] } }: { status: MoveStatus }): ReactNode {
  const t = useT();
  const stageColumn: Column<Departure> = {
    title: t('Status'),
    width: 40,
    cell: ({ stage, since }) => (
      <>
        <Label isCompact {...STAGE_LOOKS[stage]}>
          {departureLabel(t, stage)}
        </Label>{' '}
        {since && STAGE_LOOKS[stage] === LOOKS.working && (
          <span className="guest-drain-subtle">
            <Elapsed since={since} />
          </span>
        )}
      </>
    ),
  };
  if (departures.length === 0) return null;
  return (
    <PagedTable
      label={t('Nodes that leave')}
      rows={departures}
      keyOf={({ machine }) => machine}
      columns={[
        { title: t('Node that leaves'), width: 40, cell: ({ node, machine }) => node ?? machine },
        ...(phase === 'Planned' ? [] : [stageColumn]),
        { title: t('Pods to move'), cell: ({ pods }) => pods ?? '-' },
      ]}
    />
  );
}

export function CapacityComparison({ status: { capacity } }: { status: MoveStatus }): ReactNode {
  const t = useT();
  if (!capacity) return null;
  const { removed, added, requested } = capacity;
  const change = (name: ResourceName): string => {
    if (!added) return '-';
    const difference = added[name] - removed[name];
    return difference === 0 ? t('None') : (difference > 0 ? '+' : '−') + formatAmount(t, name, Math.abs(difference));
  };
  return (
    <PagedTable
      label={t('Capacity')}
      rows={RESOURCE_NAMES.filter((name) => name !== 'gpus' || removed.gpus + (added?.gpus ?? 0) > 0)}
      keyOf={String}
      columns={[
        { title: t('Capacity'), cell: (name) => resourceLabel(t, name) },
        { title: t('Requested by pods'), cell: (name) => formatAmount(t, name, requested[name]) },
        { title: t('Removed'), cell: (name) => formatAmount(t, name, removed[name]) },
        { title: t('Added'), cell: (name) => (added ? formatAmount(t, name, added[name]) : t('Unknown')) },
        { title: t('Change'), cell: change },
      ]}
    />
  );
}

export function HeldBackPods({ status }: { status: MoveStatus }): ReactNode {
  const t = useT();
  const { cannotFollow = [], cannotFollowCount } = status;
  if (cannotFollow.length === 0) return null;
  return (
    <div>
      <PagedTable
        label={t('Pods that cannot follow')}
        rows={cannotFollow}
        keyOf={keyOf}
        columns={[
          {
            title: t('Pod that cannot follow'),
            cell: (pod) => <span className="pf-v6-u-text-break-word">{keyOf(pod)}</span>,
          },
          {
            title: t('Reason'),
            cell: ({ obstacle, detail }) => (
              <>
                {obstacleLabel(t, obstacle)}
                <Subtle>{detail}</Subtle>
              </>
            ),
          },
          {
            title: t('Afterwards'),
            cell: ({ stranded }) =>
              stranded ? (
                <Label isCompact {...LOOKS.failed}>
                  {t('Stranded')}
                </Label>
              ) : (
                t('Runs on a node that stays')
              ),
          },
        ]}
      />
      <AndMore total={cannotFollowCount} listed={cannotFollow.length} />
    </div>
  );
}

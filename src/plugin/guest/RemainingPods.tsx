import { Badge } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import type { GuestStatus } from '../../api/ours/maintenance';
import { keyOf } from '../../api/object';
import { podWaitLabel } from '../maintenance/text/labels';
import { AndMore } from '../shared/AndMore';
import { useT } from '../shared/i18n';
import { PagedTable } from '../shared/PagedTable';
import { Section } from '../shared/Section';

export function RemainingPods({ status: { pods, remainingPods = [] } }: { status: GuestStatus }): ReactNode {
  const t = useT();
  const total = pods?.remaining ?? remainingPods.length;
  if (remainingPods.length === 0) return null;
  return (
    <Section title={t('Pods still on the guest')} badge={<Badge isRead>{total}</Badge>}>
      <PagedTable
        label={t('Pods still on the guest')}
        rows={remainingPods}
        keyOf={keyOf}
        columns={[
          { title: t('Name'), cell: ({ name }) => name },
          { title: t('Namespace'), cell: ({ namespace }) => namespace },
          { title: t('Waiting for'), cell: ({ waitingFor }) => podWaitLabel(t, waitingFor) },
        ]}
      />
      <AndMore total={total} listed={remainingPods.length} />
    </Section>
  );
}

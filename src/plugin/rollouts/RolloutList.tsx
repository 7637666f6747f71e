import { Timestamp } from '@openshift-console/dynamic-plugin-sdk';
import { SyncAltIcon } from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import { type HostRollout, HostRollouts } from '../../api/ours/rollouts';
import { mainBlocker } from '../../core/requests/findings';
import { newestFirst } from '../../core/records/maintenance';
import { belongsToDialog } from '../shared/cluster/useDryRun';
import { useList } from '../shared/cluster/watch';
import { useT } from '../shared/i18n';
import { Loaded } from '../shared/Loaded';
import { Notice } from '../shared/Notice';
import { ObjectLink } from '../shared/ObjectLink';
import { PagedTable } from '../shared/PagedTable';
import { Subtle } from '../shared/Subtle';
import { useUrlView } from '../shared/view';
import { RolloutLabel } from './RolloutLabel';
import { isUnderWay } from './rollouts';
import { StartRolloutButton } from './StartButton';
import { describeProgress, describeVerdict, rolloutBlockerText } from './text';

function Status({ rollout }: { rollout: HostRollout }): ReactNode {
  const t = useT();
  const blocker = mainBlocker(rollout.status?.blockers);
  return (
    <>
      <RolloutLabel rollout={rollout} />
      {rollout.spec.dryRun && <Subtle>{describeVerdict(t, rollout)}</Subtle>}
      {blocker && <Subtle>{rolloutBlockerText(t, blocker.reason).title}</Subtle>}
    </>
  );
}

export function RolloutList(): ReactNode {
  const t = useT();
  const rollouts = useList(HostRollouts);
  const view = useUrlView();
  const rows = rollouts.data
    .filter((rollout) => !belongsToDialog(rollout))
    .sort((a, b) => Number(isUnderWay(b)) - Number(isUnderWay(a)) || newestFirst(a, b));
  return (
    <Loaded watches={[rollouts]}>
      <PagedTable
        label={t('Rollouts')}
        rows={rows}
        view={view}
        keyOf={({ metadata }) => metadata.uid}
        empty={
          <Notice icon={SyncAltIcon} title={t('No rollouts')} action={<StartRolloutButton />}>
            {t('A rollout takes many hosts through maintenance, in the fewest VM moves.')}
          </Notice>
        }
        columns={[
          { title: t('Name'), cell: ({ metadata }) => <ObjectLink resource={HostRollouts} to={metadata} /> },
          { title: t('Status'), cell: (rollout) => <Status rollout={rollout} /> },
          { title: t('Progress'), cell: (rollout) => (rollout.spec.dryRun ? '-' : describeProgress(t, rollout)) },
          {
            title: t('Reason'),
            cell: ({ spec, status }) => (
              <>
                <div className="guest-drain-clamp">{spec.reason ?? '-'}</div>
                <Subtle>{status?.requester}</Subtle>
              </>
            ),
          },
          {
            title: t('Started'),
            cell: ({ status }) => (status?.startedAt ? <Timestamp timestamp={status.startedAt} /> : '-'),
          },
        ]}
      />
    </Loaded>
  );
}

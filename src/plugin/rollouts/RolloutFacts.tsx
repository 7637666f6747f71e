import { Timestamp } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import type { HostRollout } from '../../api/ours/rollouts';
import { Elapsed } from '../shared/Elapsed';
import { Facts } from '../shared/Facts';
import { useLanguage, useT } from '../shared/i18n';
import { formatTime } from '../shared/time';
import { canBeChanged } from './rollouts';
import { describeWindow } from './text';

export function RolloutFacts({ rollout }: { rollout: HostRollout }): ReactNode {
  const t = useT();
  const language = useLanguage();
  const { spec, status = {} } = rollout;
  const { startedAt, finishedAt, nextStartAt, estimate } = status;
  const isAhead = canBeChanged(rollout);
  return (
    <Facts
      facts={[
        [t('Reason'), spec.reason],
        [t('Started by'), !spec.dryRun && status.requester],
        [t('Started'), startedAt && <Timestamp timestamp={startedAt} />],
        [t('Duration'), startedAt && <Elapsed since={startedAt} until={finishedAt} />],
        [t('Hosts out at once'), spec.maxConcurrent],
        [t('Windows'), spec.windows?.map((one, index) => <div key={index}>{describeWindow(t, language, one)}</div>)],
        [t('Next start'), isAhead && nextStartAt && formatTime(nextStartAt)],
        [t('Estimated finish'), isAhead && estimate?.finishAt && formatTime(estimate.finishAt)],
        [t('VM moves left'), isAhead && status.moves],
        [t('Ended by'), status.endedBy],
        [t('Record expires'), status.expiresAt && <Timestamp timestamp={status.expiresAt} simple />],
      ]}
    />
  );
}

import type { ReactNode } from 'react';
import { type HostRollout, HostRollouts } from '../../api/ours/rollouts';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { ObjectLink } from '../shared/ObjectLink';
import { isAwaitingTurn } from './rollouts';

/** The rollouts that have yet to come to this host. */
export function AwaitedTurns({ host, rollouts }: { host: string; rollouts: HostRollout[] }): ReactNode {
  const t = useT();
  return rollouts
    .filter((rollout) => isAwaitingTurn(rollout, host))
    .map(({ metadata, spec, status }) => {
      const queue = (status?.hosts ?? []).filter(({ phase }) => phase === 'Waiting');
      const place = queue.findIndex(({ name }) => name === host) + 1;
      return (
        <InlineAlert
          key={metadata.uid}
          title={t('Waits in a rollout, in place {{place}} of {{total}}', { place, total: queue.length })}
        >
          <p className="guest-drain-clamp">{spec.reason}</p>
          <ObjectLink resource={HostRollouts} to={metadata} />
        </InlineAlert>
      );
    });
}

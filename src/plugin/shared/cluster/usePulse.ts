import { useEffect, useRef, useState } from 'react';
import { LEADER_LEASE } from '../../../api/ours/installation';
import { Leases } from '../../../api/upstream/kubernetes';
import { useObject } from './watch';

/** Only while it is `beating` is any status known to be current. */
export type Pulse = 'beating' | 'unknown' | 'silent';

/** The Lease's duration. The leader renews it every two seconds. */
const FRESH_MS = 15_000;
/** Twice the time that a standby takes to replace a dead leader. */
const SILENCE_MS = 30_000;
/** A Lease that already looks old gets time for a few renewals, in case it is the browser's clock that is wrong. */
const SECOND_LOOK_MS = 6000;

/** When a renewal that nobody watched took place. One from the future says nothing. */
const dateOf = (renewal: string, now: number): number => (Date.parse(renewal) <= now ? Date.parse(renewal) : -Infinity);

/** Follows the renewals of the leader's Lease, in the controller's namespace. */
export function usePulse(namespace: string | undefined): Pulse {
  const lease = useObject(Leases, namespace ? { namespace, name: LEADER_LEASE } : undefined);
  const isWatching = namespace !== undefined && lease.state === 'ready';
  const renewal = lease.data?.spec?.holderIdentity ? lease.data.spec.renewTime : undefined;
  const beat = useRef<{ renewal: string; at: number }>();
  const [pulse, setPulse] = useState<Pulse>('unknown');

  useEffect(() => {
    const since = Date.now();
    if (!isWatching) beat.current = undefined;
    else if (renewal && renewal !== beat.current?.renewal)
      beat.current = { renewal, at: beat.current ? since : dateOf(renewal, since) };

    const judge = (): void => {
      const quietMs = Date.now() - (beat.current?.at ?? -Infinity);
      const isSilent = isWatching && quietMs >= SILENCE_MS && Date.now() - since >= SECOND_LOOK_MS;
      setPulse(quietMs < FRESH_MS ? 'beating' : isSilent ? 'silent' : 'unknown');
    };
    judge();
    if (!isWatching) return;
    // Not one timeout, which would stand still while the computer sleeps.
    const timer = setInterval(judge, 1000);
    return () => clearInterval(timer);
  }, [isWatching, renewal]);

  return pulse;
}

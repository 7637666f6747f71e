import type { ReactNode } from 'react';
import type { RolloutHost } from '../../api/ours/rollouts';
import './rollouts.css';

/** A host's VMs now and at the end, as figures and as bars on the scale of the fullest host. */
export function VmCounts({
  host: { vms = 0, vmsAtEnd = vms },
  hosts,
}: {
  host: RolloutHost;
  hosts: RolloutHost[];
}): ReactNode {
  const most = Math.max(1, ...hosts.flatMap((host) => [host.vms ?? 0, host.vmsAtEnd ?? 0]));
  return (
    <div className="guest-drain-rollout__vms">
      <span>
        {vms} → {vmsAtEnd}
      </span>
      <div aria-hidden>
        <div style={{ width: `${(100 * vms) / most}%` }} />
        <div style={{ width: `${(100 * vmsAtEnd) / most}%` }} />
      </div>
    </div>
  );
}

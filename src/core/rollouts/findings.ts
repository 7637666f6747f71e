import type { BlockerReason, WarningReason } from '../../api/ours/reasons';
import type { OwnRolloutBlockerReason, OwnRolloutWarningReason } from '../../api/ours/rollout-reasons';
import { findingsOf } from '../requests/findings';
import { BLOCKER_TEXT, WARNING_TEXT } from '../requests/messages';

export const { waitFor, stuckOn, warn } = findingsOf<
  BlockerReason | OwnRolloutBlockerReason,
  WarningReason | OwnRolloutWarningReason
>(
  {
    ...BLOCKER_TEXT,
    NoHostSelected: () => 'No host matches spec.hostSelector. Check the labels with "oc get nodes --show-labels".',
    InvalidSpec: (_, problem) => `${problem}.`,
    OutsideWindow: (_, time) =>
      `None of the rollout's time windows is open. The next opens at ${time}. To start sooner, change spec.windows.`,
    EarlierRollout: (other) =>
      `The earlier rollout ${other} still has to maintain some of the same hosts. Wait for it, or pause or end it.`,
    HostDown: (host) =>
      `Host ${host} is not Ready, and counts against maxConcurrent. Bring it back, delete its Node, or raise maxConcurrent.`,
    HostClosed: (host, cause) =>
      `Host ${host} is out of service (closed by ${cause}), and counts against maxConcurrent. Put it back in service, or raise maxConcurrent.`,
    HostCannotTakeVMs: (host, limit) =>
      `Host ${host} is back, but cannot take VMs as it did before (${limit}). Check its taints, and that virtualization is on.`,
    GuestNotBack: (maintenance) =>
      `The guest of maintenance ${maintenance} is not back in service yet. That GuestMaintenance says why.`,
  },
  {
    ...WARNING_TEXT,
    HostNotIncluded: (host) => `Host ${host} came to match the selector after the rollout began, and is left out.`,
  },
);

import { type HostMaintenance, HostMaintenances } from '../../api/ours/maintenance';
import { Nodes } from '../../api/upstream/kubernetes';
import { isSafeToPowerOff } from '../../core/records/maintenance';
import { useControllerNamespace } from '../shared/cluster/useControllerNamespace';
import { usePulse } from '../shared/cluster/usePulse';
import { useList } from '../shared/cluster/watch';

/**
 * The hosts that are safe to power off now. A record says so for as long as nobody takes it back, so it counts only
 * while the controller is alive, the record is being watched, and its Node is not seen to be open.
 */
export function useSafeHosts(records: HostMaintenance[]): string[] {
  const claimed = records.filter(isSafeToPowerOff).map(({ spec }) => spec.nodeName);
  const query = claimed.length > 0 ? {} : null;
  const pulse = usePulse(useControllerNamespace(query !== null));
  const watch = useList(HostMaintenances, query);
  const nodes = useList(Nodes, query);
  if (pulse !== 'beating' || watch.state !== 'ready' || nodes.state === 'loading') return [];
  return claimed.filter(
    (host) => !nodes.data.some(({ metadata, spec }) => metadata.name === host && !spec?.unschedulable),
  );
}

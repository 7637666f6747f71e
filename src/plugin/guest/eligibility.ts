import { CAPK_MACHINE_LABEL, POOL_LABEL } from '../../api/ours/labels';
import type { VirtualMachine } from '../../api/upstream/kubevirt';
import type { Translate } from '../shared/i18n';

/** Multicluster views say which cluster a VM came from. */
export type ListedVirtualMachine = VirtualMachine & { cluster?: string };

/** From labels, so that a menu never waits. The preview has the controller's last word. */
export function whyNoGuest(
  t: Translate,
  { metadata: { labels = {} }, cluster }: ListedVirtualMachine,
): string | undefined {
  if (cluster) return t("Open this VM in its own cluster's console, outside the fleet view");
  if (!(CAPK_MACHINE_LABEL in labels || POOL_LABEL in labels)) return t('This VM is not a worker of a hosted cluster');
  return undefined;
}

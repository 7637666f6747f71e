import type { Machine } from '../../api/upstream/hypershift';
import type { Node } from '../../api/upstream/kubernetes';
import type { HoldPatch } from '../objects/holds';

/** An Event in the tenant's cluster. */
export interface Message {
  type?: 'Warning';
  reason: string;
  message: string;
}

export type NoticeStep =
  | { do: 'Announce'; machine: Machine; patch: HoldPatch }
  | { do: 'PostNotice'; node: Node; patch: HoldPatch }
  | { do: 'TellGuest'; node: Node; event: Message };

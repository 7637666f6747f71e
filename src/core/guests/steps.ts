import type { Condition, KubeObject, Ref } from '../../api/object';
import type { Machine, NodePool } from '../../api/upstream/hypershift';
import type { Node, Pod } from '../../api/upstream/kubernetes';
import type { LifecycleAction, Migration, VirtualMachine, VirtualMachineInstance } from '../../api/upstream/kubevirt';
import type { Eviction } from '../drain/evictions';
import type { SurgeStep } from '../drain/surge';
import type { Message, NoticeStep } from '../notices/steps';
import type { Terms } from '../objects/cluster';
import type { HoldPatch } from '../objects/holds';
import type { NewSpare } from '../spares/pool';

export type GuestStep =
  /** A check: the guest is cordoned and empty. One whose Node has been deleted leaves only its pods to look at. */
  | { do: 'ConfirmEmpty'; guest: string; isRegistered: boolean; terms?: Terms }
  /** A check: the object is as it was seen, or is still absent. */
  | { do: 'ConfirmUnchanged'; among: 'nodes' | 'vms' | 'vmis' | 'migrations'; ref: Ref; seen?: KubeObject }
  | { do: 'PatchMachine'; machine: Machine; patch: HoldPatch }
  | { do: 'PatchGuest'; node: Node; patch: HoldPatch; event: { reason: string; message: string } }
  | { do: 'Evict'; evictions: Eviction[] }
  | { do: 'SetRunStrategy'; vm: VirtualMachine; spec: { runStrategy: string | null; running: boolean | null } }
  | { do: 'AskKubeVirt'; vm: VirtualMachine; action: Exclude<LifecycleAction, 'restart' | 'migrate'> }
  | { do: 'DeleteInstance'; vmi: VirtualMachineInstance }
  | { do: 'CreateMigration'; name: string; nodeSelector?: Record<string, string> }
  | { do: 'DeleteMigration'; migration: Migration }
  | { do: 'SetNudge'; vmi: VirtualMachineInstance; value: string | null }
  | { do: 'CreateSpare'; spare: NewSpare }
  | { do: 'DeleteSpare'; pool: NodePool }
  | { do: 'SetConditions'; node: Node; conditions: Condition[] }
  | { do: 'TellPods'; pods: Pod[]; event: Message }
  /** In order, until one fails. That holds nothing up, or a tenant could stop its drain by refusing the news of it. */
  | { do: 'Try'; steps: GuestStep[] }
  | SurgeStep
  | NoticeStep;

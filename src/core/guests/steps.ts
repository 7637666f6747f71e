import type { KubeObject, Ref } from '../../api/object';
import type { Machine } from '../../api/upstream/hypershift';
import type { Node } from '../../api/upstream/kubernetes';
import type { LifecycleAction, Migration, VirtualMachine, VirtualMachineInstance } from '../../api/upstream/kubevirt';
import type { Eviction } from '../drain/evictions';
import type { HoldPatch } from '../objects/holds';

export type GuestStep =
  /** A check: the guest is cordoned and empty. One whose Node has been deleted leaves only its pods to look at. */
  | { do: 'ConfirmEmpty'; guest: string; isRegistered: boolean }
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
  | { do: 'SetNudge'; vmi: VirtualMachineInstance; value: string | null };

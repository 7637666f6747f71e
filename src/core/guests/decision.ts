import type { Machine } from '../../api/upstream/hypershift';
import type { Node } from '../../api/upstream/kubernetes';
import type { LifecycleAction, Migration, VirtualMachine, VirtualMachineInstance } from '../../api/upstream/kubevirt';
import type { GuestStatus, Warning } from '../../api/ours/maintenance';
import type { GuestPhase } from '../../api/ours/reasons';
import type { Eviction } from '../drain/evictions';
import type { Blocker } from '../requests/findings';
import type { HoldPatch } from '../objects/holds';

/** Each is safe to repeat, and none can touch an object other than the one that was looked at. */
export type Step =
  | { do: 'PatchMachine'; machine: Machine; patch: HoldPatch }
  | { do: 'PatchGuest'; node: Node; patch: HoldPatch; event: { reason: string; message: string } }
  | { do: 'Evict'; evictions: Eviction[] }
  | { do: 'SetRunStrategy'; vm: VirtualMachine; spec: { runStrategy: string | null; running: boolean | null } }
  | { do: 'AskKubeVirt'; vm: VirtualMachine; action: Exclude<LifecycleAction, 'restart' | 'migrate'> }
  | { do: 'DeleteInstance'; vmi: VirtualMachineInstance }
  | { do: 'CreateMigration'; name: string }
  | { do: 'DeleteMigration'; migration: Migration }
  | { do: 'SetNudge'; vmi: VirtualMachineInstance; value: string | null };

/** What one stage concludes. */
export interface Decision {
  phase: GuestPhase;
  /** Fields to change; the rest of the status stays. */
  notes?: GuestStatus;
  /** Left out, the Drained condition stays as it is. */
  drained?: boolean;
  blockers?: Blocker[];
  /** Added to those on record. */
  warnings?: Warning[];
  steps?: Step[];
  wakeAt?: number;
}

/** The later decision has the last word, and nothing that the earlier one found is lost. */
export const combine = (earlier: Omit<Decision, 'phase'>, later: Decision): Decision => ({
  phase: later.phase,
  notes: { ...earlier.notes, ...later.notes },
  drained: later.drained ?? earlier.drained,
  blockers: [...(earlier.blockers ?? []), ...(later.blockers ?? [])],
  warnings: [...(earlier.warnings ?? []), ...(later.warnings ?? [])],
  steps: [...(earlier.steps ?? []), ...(later.steps ?? [])],
  wakeAt: Math.min(earlier.wakeAt ?? Infinity, later.wakeAt ?? Infinity),
});

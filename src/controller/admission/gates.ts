import type { Pod } from '../../api/kubernetes';
import type { VirtualMachineInstance } from '../../api/kubevirt';
import type { Metadata } from '../../api/object';
import { ruleInstanceDeletion, ruleMigrationTarget, rulePodRemoval, type Ruling } from '../../core/gates';
import { messageOf } from '../../kube/errors';
import { type Context, worldOf } from '../context';
import { createOperation } from '../guests/create';
import type { AdmissionRequest, Answer, Webhook } from './review';

interface Eviction {
  metadata?: Partial<Metadata>;
  deleteOptions?: { dryRun?: string[]; preconditions?: { uid?: string } };
}

const DRY_RUN_WARNING = "guest-drain would hold this until the VM's guest is drained";

/** The four gates, by route. They decide from caches, and their only write is to start an operation. */
export function createGates(context: Context): Record<string, Webhook> {
  return {
    eviction(request) {
      const { metadata, deleteOptions } = request.object as Eviction;
      const { username: user } = request.userInfo;
      const named = context.fleet.pods.get({ namespace: request.namespace, name: request.name ?? '' });
      // An eviction meant for an earlier pod of this name fails by itself.
      const pod =
        (deleteOptions?.preconditions?.uid ?? named?.metadata.uid) === named?.metadata.uid ? named : undefined;
      const byDescheduler =
        metadata?.annotations?.['requested-by'] === 'sigs.k8s.io/descheduler' ||
        /^system:serviceaccount:.*descheduler/.test(user);
      // kubectl puts its dry-run flag in the Eviction alone.
      const dryRun = request.dryRun || Boolean(deleteOptions?.dryRun?.length);
      return carryOut(
        rulePodRemoval({ pod, by: 'Eviction', user, byDescheduler }, worldOf(context)),
        { ...request, dryRun },
        context,
      );
    },

    async 'pod-deletion'(request) {
      const removal = {
        pod: request.oldObject as Pod,
        by: 'LauncherDeletion',
        user: request.userInfo.username,
      } as const;
      const ruling = rulePodRemoval(removal, worldOf(context));
      const answer = await carryOut(ruling, request, context);
      return answer.allowed ? answer : { ...answer, retryAfterSeconds: retryAfter(ruling) };
    },

    'vmi-deletion'(request) {
      const vmi = request.oldObject as VirtualMachineInstance;
      return carryOut(ruleInstanceDeletion(vmi, request.userInfo.username, worldOf(context)), request, context);
    },

    migration(request) {
      const { metadata, spec } = request.object as Pod;
      const target = { metadata: { ...metadata, namespace: request.namespace }, spec };
      return carryOut(ruleMigrationTarget(target, request.userInfo.username, worldOf(context)), request, context);
    },
  };
}

/**
 * kubectl gives up on a refused deletion, but its HTTP client first obeys Retry-After ten times. Waiting as long as
 * the drain has taken so far makes those ten tries last about 40 minutes.
 */
function retryAfter({ awaited }: Ruling): number {
  const age = awaited ? (Date.now() - Date.parse(awaited.metadata.creationTimestamp)) / 1000 : 0;
  return Math.round(Math.min(Math.max(age, 5), 900));
}

async function carryOut(
  { refusal, start }: Ruling,
  { dryRun, isAuthentic }: AdmissionRequest,
  { client, log }: Context,
): Promise<Answer> {
  if (dryRun) return { allowed: true, warning: refusal && DRY_RUN_WARNING };
  try {
    if (start && isAuthentic) await createOperation(client, start);
  } catch (error) {
    log.error({ error: messageOf(error) }, 'could not start a guest maintenance');
    if (refusal)
      return { allowed: false, code: 429, message: `guest-drain could not start the drain: ${messageOf(error)}` };
  }
  return refusal ? { allowed: false, code: 429, message: refusal } : { allowed: true };
}

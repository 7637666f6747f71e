import { type Pod, Pods } from '../../api/upstream/kubernetes';
import type { VirtualMachineInstance } from '../../api/upstream/kubevirt';
import type { Metadata } from '../../api/object';
import { ruleInstanceDeletion, ruleMigrationTarget, rulePodRemoval, type Ruling } from '../../core/gates/rulings';
import { ATTACHMENT_TOLERATION } from '../../core/guests/hotplug';
import { messageOf } from '../../kube/errors';
import { type Context, snapshotOf } from '../runtime/context';
import { createOperation } from '../guests/create';
import { type AdmissionRequest, type Answer, hold, type Webhook } from './review';

interface Eviction {
  metadata?: Partial<Metadata>;
  deleteOptions?: { dryRun?: string[]; preconditions?: { uid?: string } };
}

const DRY_RUN_WARNING = "guest-drain would hold this until the VM's guest is drained";

/** The four gates and the hotplug webhook, by route. They decide from caches, and write only to start an operation. */
export function createGates(context: Context): Record<string, Webhook> {
  return {
    async eviction(request) {
      const { metadata, deleteOptions } = request.object as Eviction;
      const { username: user } = request.userInfo;
      const ref = { namespace: request.namespace, name: request.name ?? '' };
      // The review does not carry the pod, and one that the cache lacks may be gone or may be new.
      const named = context.management.pods.get(ref) ?? (await context.client.find(Pods, ref));
      // An eviction meant for an earlier pod of this name fails by itself.
      const pod =
        (deleteOptions?.preconditions?.uid ?? named?.metadata.uid) === named?.metadata.uid ? named : undefined;
      const byDescheduler =
        metadata?.annotations?.['requested-by'] === 'sigs.k8s.io/descheduler' ||
        /^system:serviceaccount:.*descheduler/.test(user);
      // kubectl puts its dry-run flag in the Eviction alone.
      const dryRun = request.dryRun || Boolean(deleteOptions?.dryRun?.length);
      return carryOut(
        rulePodRemoval({ pod, by: 'Eviction', user, byDescheduler }, snapshotOf(context)),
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
      const ruling = rulePodRemoval(removal, snapshotOf(context));
      const answer = await carryOut(ruling, request, context);
      return answer.allowed ? answer : { ...answer, retryAfterSeconds: retryAfter(ruling) };
    },

    'vmi-deletion'(request) {
      const vmi = request.oldObject as VirtualMachineInstance;
      return carryOut(ruleInstanceDeletion(vmi, request.userInfo.username, snapshotOf(context)), request, context);
    },

    migration(request) {
      const { metadata, spec } = request.object as Pod;
      const target = { metadata: { ...metadata, namespace: request.namespace }, spec };
      return carryOut(ruleMigrationTarget(target, request.userInfo.username, snapshotOf(context)), request, context);
    },

    async hotplug(request) {
      const value = [...((request.object as Pod).spec.tolerations ?? []), ATTACHMENT_TOLERATION];
      return { allowed: true, patch: [{ op: 'add', path: '/spec/tolerations', value }] };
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
  if (!refusal) return { allowed: true };
  // The backstop is answering, so the call that would have started the operation did not arrive.
  if (start && !isAuthentic) return hold('guest-drain has not started the drain yet. Try again.');
  try {
    if (start) await createOperation(client, start);
    return hold(refusal);
  } catch (error) {
    log.error({ error: messageOf(error) }, 'could not start a guest maintenance');
    return hold(`guest-drain could not start the drain: ${messageOf(error)}`);
  }
}

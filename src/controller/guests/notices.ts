import type { KubeObject } from '../../api/object';
import { ANNOUNCEMENT_ANNOTATION } from '../../api/ours/labels';
import type { Machine } from '../../api/upstream/hypershift';
import { type Node, Nodes } from '../../api/upstream/kubernetes';
import { type Audience, audiencesOf, planNotices } from '../../core/notices/plan';
import type { NoticeStep } from '../../core/notices/steps';
import type { Cache } from '../../kube/cache';
import { openForNotices } from '../clusters/tenant-caches';
import { Tenants } from '../clusters/tenants';
import { type Context, snapshotOf } from '../runtime/context';
import { allOf } from '../runtime/all-of';
import { startLoop, UNHURRIED_MS } from '../runtime/loop';
import { announce } from '../telemetry/events';

/** Each survey looks at every guest with planned work, so news is gathered for this long. */
const SURVEY_MS = 1000;

export const isAnnounced = ({ metadata }: Machine): boolean =>
  metadata.annotations?.[ANNOUNCEMENT_ANNOTATION] !== undefined;

/** `nodes` are the tenant's. */
export async function takeNoticeStep(
  step: NoticeStep,
  nodes: Cache<Node> | undefined,
  { management, log }: Context,
): Promise<void> {
  if (step.do === 'Announce') await management.machines.patch(step.machine, step.patch);
  else if (step.do === 'PostNotice') await nodes?.patch(step.node, step.patch);
  else if (nodes) announce({ client: nodes.client, log }, Nodes, step.node, step.event);
}

/** Shows planned work on guests' Nodes, and hears the tenants' answers, until an operation takes that over. */
export function followNotices(context: Context): void {
  const { management, client, signal } = context;
  const tenants = new Tenants(client, openForNotices);
  signal.addEventListener('abort', () => tenants.closeAll());
  const announced = management.machines.index((machine) => (isAnnounced(machine) ? 'announced' : undefined));
  let audiences = new Map<string, Audience>();

  // Each tenant has its own key, so that one which hangs holds up no other.
  const posting = startLoop(context, { name: 'notices', keys: () => [] }, async ({ key }) => {
    const audience = audiences.get(key);
    const guests = audience ? planNotices(audience, snapshotOf(context)) : [];
    tenants.keepOnly(key, new Set(audience && guests.length > 0 ? [audience.tenant.metadata.uid] : []));
    if (!audience || guests.length === 0 || signal.aborted) return undefined;

    const access = tenants.use(audience.tenant, key, () => posting.add(key, UNHURRIED_MS));
    if (access.state === 'Connecting') return undefined;
    const nodes = access.state === 'Connected' ? access.cluster.nodes : undefined;
    const postings = guests.map((plan) => plan(nodes));
    await allOf(
      postings.map(async ({ steps }) => {
        for (const step of steps) await takeNoticeStep(step, nodes, context);
      }),
    );
    return Math.min(...postings.map(({ wakeAt }) => wakeAt ?? Infinity));
  });

  const survey = startLoop(context, { name: 'planned work', keys: () => ['all'] }, async () => {
    const before = audiences;
    audiences = audiencesOf(announced('announced'), management);
    for (const key of new Set([...before.keys(), ...audiences.keys()])) posting.add(key);
    return undefined;
  });
  const { rollouts, hostMaintenances, guestMaintenances, policies, vmis, machines } = management;
  for (const cache of [rollouts, hostMaintenances, guestMaintenances, policies, vmis, machines]) {
    cache.onChange((object: KubeObject, previous?: KubeObject) =>
      survey.add('all', object.metadata.generation === previous?.metadata.generation ? SURVEY_MS : UNHURRIED_MS),
    );
  }
}

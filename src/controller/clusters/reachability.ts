import pLimit from 'p-limit';
import { REACHABLE_LABEL } from '../../api/ours/labels';
import { controlPlaneNamespaceOf } from '../../api/upstream/hypershift';
import { hasTakenEffect } from '../../core/objects/holds';
import { isProbed, type Reachability, reachabilityMarks } from '../../core/tenants/reachability';
import { pause } from '../../kube/backoff';
import { type Context, snapshotOf } from '../runtime/context';
import { startLoop } from '../runtime/loop';
import { probeTenant } from './tenant';

const PROBE_EVERY_MS = 60_000;
/** Whoever is repairing a tenant wants to see soon that it has worked. */
const REPROBE_EVERY_MS = 10_000;
/** One API server pod that restarts is no outage. */
const SECOND_TRY_MS = 2000;
/** Each probe is a TLS handshake, on the event loop that the gates share. */
const MAX_PROBES_AT_ONCE = 20;

/** Asks each protected or observed tenant now and then whether it answers, and marks its namespace with the result. */
export function followReachability(context: Context): void {
  const { management, client, log, signal } = context;
  const { namespaces, tenants, policies } = management;
  const inTurn = pLimit(MAX_PROBES_AT_ONCE);
  /** By control-plane namespace, as the loop's keys are. */
  const results = new Map<string, Reachability & { dueAt: number }>();
  /** To be probed at once, even if a probe that began earlier has just answered. */
  const urgent = new Set<string>();

  async function probe(name: string): Promise<Reachability> {
    const attempt = (): Promise<string | undefined> =>
      inTurn(() => (signal.aborted ? undefined : probeTenant(client, name, signal)));
    return { error: (await attempt()) && (await pause(SECOND_TRY_MS, signal).then(attempt)) };
  }

  const marked = namespaces.index(({ metadata }) => metadata.labels?.[REACHABLE_LABEL] && 'marked');
  const keys = (): string[] => [
    ...tenants.list().map(controlPlaneNamespaceOf),
    ...marked('marked').map(({ metadata }) => metadata.name),
  ];
  const loop = startLoop(context, { name: 'reachability', keys }, async ({ key: name }) => {
    const last = results.get(name);
    const isDue = urgent.delete(name) || !last || Date.now() >= last.dueAt;
    if (!management.tenantsWithControlPlaneIn(name).some((tenant) => isProbed(tenant, snapshotOf(context)))) {
      results.delete(name);
    } else if (isDue) {
      const { error } = await probe(name);
      if (signal.aborted) return undefined;
      if (error && !last?.error) log.warn({ namespace: name, error }, 'cannot reach a tenant');
      results.set(name, { error, dueAt: Date.now() + (error ? REPROBE_EVERY_MS : PROBE_EVERY_MS) });
    }

    const namespace = namespaces.get({ name });
    const metadata = reachabilityMarks(results.get(name));
    if (namespace && !hasTakenEffect({ metadata }, namespace)) await namespaces.patch(namespace, { metadata });
    return results.get(name)?.dueAt;
  });

  // Whoever saves a policy looks at its status next.
  policies.onChange(({ metadata }, previous, deleted) => {
    const tenant = tenants.get(metadata);
    if (!tenant || (!deleted && metadata.generation === previous?.metadata.generation)) return;
    urgent.add(controlPlaneNamespaceOf(tenant));
    loop.add(controlPlaneNamespaceOf(tenant));
  });
}

import { Pods } from '../../../src/api/upstream/kubernetes';
import { eventually, type Lab, type TestCluster } from '../support';

/** SIGKILLs the leader, and waits until another process leads. */
export async function killLeader(lab: Lab) {
  const { pid } = await lab.leader();
  process.kill(pid, 'SIGKILL');
  await eventually('a new leader', async () => {
    const leader = await lab.leader();
    return leader.pid !== pid && /^guestdrain_leader 1$/m.test(await scrape(leader));
  });
}

export async function scrape({ metrics }: { metrics: string }) {
  return (await fetch(metrics, { signal: AbortSignal.timeout(10_000) })).text();
}

/** What Kubernetes does a minute after a Node has gone, and fencing once a host is known to be dead. */
export function removePodsOn(cluster: TestCluster, node: string) {
  return eventually(`the pods on ${node} to be removed`, async () => {
    const pods = await cluster.list(Pods, { fieldSelector: `spec.nodeName=${node}` });
    const targets = pods.map(({ metadata: { namespace, name, uid } }) => ({ namespace, name, uid }));
    return Promise.all(targets.map((target) => cluster.delete(Pods, target, { gracePeriodSeconds: 0 })));
  });
}

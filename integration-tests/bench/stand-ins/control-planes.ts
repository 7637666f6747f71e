import { readFileSync } from 'node:fs';
import { readText } from '../../../src/kube/body';
import { inlineConnection } from '../../../src/kube/connection';
import { Transport } from '../../../src/kube/transport';
import type { Endpoint } from '../../lab/control-plane/kubeconfig';
import { onePerNode, pod, times, type Workload } from './objects';
import { type Listing, listing, pageOf, queryOf, serve } from './server';

/** The replicas of each component of a highly available hosted control plane. */
const COMPONENTS = [...times(12, () => 3), ...times(9, () => 2), ...times(24, () => 1)];
export const CONTROL_PLANE_PODS = COMPONENTS.reduce((sum, replicas) => sum + replicas);

const REAL_PODS = 'real';

/** With the labels, tolerations and anti-affinity by which HyperShift tells one tenant's from another's. */
function componentOf(tenant: string, index: number, replicas: number): Workload {
  const namespace = `clusters-${tenant}`;
  const name = `component-${index}`;
  const labels = {
    'hypershift.openshift.io/control-plane-component': name,
    'hypershift.openshift.io/hosted-control-plane': namespace,
  };
  const workload = { namespace, name, replicas, labels };
  const tolerations = [
    { key: 'hypershift.openshift.io/control-plane', value: 'true', effect: 'NoSchedule' },
    { key: 'hypershift.openshift.io/cluster', value: namespace, effect: 'NoSchedule' },
    ...['not-ready', 'unreachable'].map((state) => ({ key: `node.kubernetes.io/${state}`, operator: 'Exists' })),
  ];
  const volumes = [
    { name: 'logs', emptyDir: {} },
    ...times(5, (at) => ({ name: `secret-${at}`, secret: { secretName: name } })),
  ];
  return { ...workload, spec: { tolerations, volumes, affinity: replicas > 1 ? onePerNode(workload) : undefined } };
}

export function controlPlanesOf(tenants: string[], hosts: string[]): Listing {
  const replicas = tenants
    .flatMap((tenant) => COMPONENTS.map((count, index) => componentOf(tenant, index, count)))
    .flatMap((workload) => times(workload.replicas, (replica) => ({ workload, replica })))
    .map((one, index) => ({ ...one, host: hosts[index % hosts.length] ?? '' }));
  return listing(replicas, ({ workload, replica, host }) => pod(workload, replica, host));
}

/** A proxy to the management cluster, in which the list of all pods begins with these. */
export function padWith(pods: Listing, kubeconfig: string): Promise<Endpoint> {
  const { server, tls } = inlineConnection(readFileSync(kubeconfig, 'utf8'));
  const upstream = new Transport(new URL(server), tls, 60_000);
  return serve('management', async (request, response) => {
    const query = queryOf(request);
    const listsAllPods = request.url.startsWith('/api/v1/pods?limit=');
    if (listsAllPods && /^\d*$/.test(query.get('continue') ?? ''))
      return void response.end(pageOf(pods, query, REAL_PODS));

    const hungUp = new AbortController();
    response.once('close', () => hungUp.abort());
    const { status, headers, body } = await upstream.send({
      method: request.method,
      path: request.url.replace(`&continue=${REAL_PODS}`, ''),
      headers: Object.fromEntries(Object.entries(request.headers).filter(([name]) => !name.startsWith(':'))),
      body: await readText(request, Infinity),
      signal: hungUp.signal,
    });
    // The empty write sends the headers, even if a watch has nothing to tell.
    response.writeHead(status, headers).write('');
    for await (const chunk of body) response.write(chunk);
    response.end();
  });
}

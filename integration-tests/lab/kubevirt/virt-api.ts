import type { IncomingMessage } from 'node:http';
import { createServer } from 'node:https';
import type { Ref } from '../../../src/api/object';
import type { Cluster } from '../cluster';
import { base64 } from '../control-plane/kubeconfig';
import { listen, LOOPBACK } from '../control-plane/ports';
import { type Answer, refusal, serveJson } from '../http';
import { AdmissionPolicies, AdmissionPolicyBindings, APIServices, Services, ValidatingWebhooks } from '../kinds';
import { until } from '../wait';
import { admitEviction, admitMigration, type AdmissionRequest } from './admission';
import { LifecycleCall, type Options } from './subresources';
import { KUBEVIRT_NAMESPACE, VIRT_API } from './types';

const GROUP = 'subresources.kubevirt.io';
const ROOT = `/apis/${GROUP}/v1`;
const CALL = new RegExp(`^${ROOT}/namespaces/([^/]+)/virtualmachines/([^/]+)/(.+)$`);
const ACTIONS = new Map<string, [Exclude<keyof LifecycleCall, 'constructor'>, number]>([
  ['start', ['start', 202]],
  ['stop', ['stop', 202]],
  ['restart', ['restart', 202]],
  ['migrate', ['migrate', 202]],
  ['evacuate/cancel', ['cancelEvacuation', 200]],
]);
const DISCOVERY = {
  apiVersion: 'v1',
  kind: 'APIResourceList',
  groupVersion: `${GROUP}/v1`,
  resources: [...ACTIONS.keys()].map((action) => ({ name: `virtualmachines/${action}`, namespaced: true, verbs: [] })),
};

/** The API server has checked the subresource's first segment. virt-api checks the whole of it again. */
async function authorize(cluster: Cluster, request: IncomingMessage, ref: Ref, subresource: string): Promise<void> {
  const user = request.headers['x-remote-user'];
  const groups = request.headersDistinct['x-remote-group'];
  const resourceAttributes = { ...ref, verb: 'update', group: GROUP, resource: 'virtualmachines', subresource };
  const { status } = await cluster.client.request<{ status: { allowed: boolean } }>(
    'POST',
    '/apis/authorization.k8s.io/v1/subjectaccessreviews',
    { spec: { user, groups, resourceAttributes } },
  );
  if (!status.allowed) throw refusal(401, `${String(user)} may not update virtualmachines/${subresource}`);
}

async function answer(cluster: Cluster, path: string, body: unknown, request: IncomingMessage): Promise<Answer> {
  if (path === ROOT) return { body: DISCOVERY };
  if (path === '/evictions' || path === '/migrations') {
    const review = body as { request: AdmissionRequest<never> };
    const status = await (path === '/evictions' ? admitEviction : admitMigration)(cluster, review.request);
    const response = { uid: review.request.uid, allowed: !status, status };
    return { body: { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response } };
  }

  const [, namespace, name = '', action = ''] = CALL.exec(path) ?? [];
  const [method, code] = ACTIONS.get(action) ?? [];
  if (!method || request.method !== 'PUT') throw refusal(404, 'the server could not find the requested resource');
  await authorize(cluster, request, { namespace, name }, action);
  await (await LifecycleCall.on(cluster.as(VIRT_API), { namespace, name }, body as Options))[method]();
  return { code };
}

/** Serves KubeVirt's webhooks and aggregated subresources, and registers them with the API server. */
export async function startVirtApi(cluster: Cluster): Promise<void> {
  const { authority } = cluster.plane;
  const caBundle = base64(authority.cert);
  const server = createServer(
    { ...(await authority.issue(`virt-api.${KUBEVIRT_NAMESPACE}.svc`)), keepAliveTimeout: 0 },
    serveJson((path, body, request) => answer(cluster, path, body, request)),
  );
  const port = await listen(server);

  const service = { namespace: KUBEVIRT_NAMESPACE, name: 'virt-api' };
  await cluster.apply(Services, { metadata: service, spec: { type: 'ExternalName', externalName: 'localhost' } });
  await cluster.apply(APIServices, {
    metadata: { name: `v1.${GROUP}` },
    spec: {
      group: GROUP,
      version: 'v1',
      service: { ...service, port },
      caBundle,
      groupPriorityMinimum: 1000,
      versionPriority: 15,
    },
  });

  const webhook = (name: string, path: string, group: string, resource: string): object => ({
    name,
    admissionReviewVersions: ['v1'],
    sideEffects: 'NoneOnDryRun',
    clientConfig: { url: `https://${LOOPBACK}:${port}${path}`, caBundle },
    rules: [{ apiGroups: [group], apiVersions: ['v1'], resources: [resource], operations: ['CREATE'] }],
  });
  await cluster.apply(ValidatingWebhooks, {
    metadata: { name: 'virt-api-validator' },
    webhooks: [
      {
        ...webhook('virt-launcher-eviction-interceptor.kubevirt.io', '/evictions', '', 'pods/eviction'),
        matchConditions: [{ name: 'launcher', expression: "request.name.startsWith('virt-launcher')" }],
      },
      webhook(
        'migration-create-validator.kubevirt.io',
        '/migrations',
        'kubevirt.io',
        'virtualmachineinstancemigrations',
      ),
    ],
  });
  await guardInstances(cluster);
  await until("KubeVirt's subresources", () => cluster.client.request('GET', ROOT).catch(() => false));
}

/** Outsiders may annotate an instance, and no more. KubeVirt discards their status edits; the lab refuses them. */
async function guardInstances(cluster: Cluster): Promise<void> {
  const metadata = { name: 'virtualmachineinstances-update-validator.kubevirt.io' };
  const rule = { apiGroups: ['kubevirt.io'], apiVersions: ['v1'], resources: ['virtualmachineinstances'] };
  const outsider = `!request.userInfo.username.startsWith('system:serviceaccount:${KUBEVIRT_NAMESPACE}:')`;
  await cluster.apply(AdmissionPolicies, {
    metadata,
    spec: {
      matchConstraints: { resourceRules: [{ ...rule, operations: ['UPDATE'] }] },
      matchConditions: [{ name: 'outsider', expression: outsider }],
      validations: [
        {
          expression: 'object.spec == oldObject.spec && object.?status == oldObject.?status',
          message: 'update of VMI object is restricted',
        },
      ],
    },
  });
  await cluster.apply(AdmissionPolicyBindings, {
    metadata,
    spec: { policyName: metadata.name, validationActions: ['Deny'] },
  });
}

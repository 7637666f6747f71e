// What the lab has no counterpart for, against a server that answers from a table.

import { expect, it } from 'vitest';
import { Authority } from '../../integration-tests/lab/control-plane/certificates';
import { meta } from '../core/testing/objects';
import { answer, serve } from '../kube/testing/server';
import { checkInstall } from './check/install';
import { gatherContents } from './gather/contents';
import type { Session } from './session';

/** By the end of a path. All else is forbidden. */
async function sessionWith(answers: Record<string, object | string | undefined>) {
  const connect = await serve(({ pathname }, response) => {
    const [end, found] = Object.entries(answers).find(([end]) => pathname.endsWith(end)) ?? [];
    if (typeof found === 'string') return response.end(found);
    answer(response, found ?? { message: 'not for you' }, found ? 200 : end ? 404 : 403);
  });
  return { client: connect(), interrupted: new AbortController().signal } as Session;
}

const finding = async (check: string, answers) =>
  (await checkInstall(await sessionWith(answers), 'guest-drain')).find((one) => one.check === check);

it.each([
  ['4.9.12', ['guest-drain'], 'Trouble'],
  ['4.19.30', ['guest-drain'], 'Trouble'],
  ['4.20.0', ['guest-drain'], 'OK'],
  ['4.22.0-rc.1', ['guest-drain'], 'OK'],
  ['5.0.1', ['other'], 'Note'],
  [undefined, [], 'Unknown'],
])('check judges console %s, with the plugins %j, as %s', async (version, plugins, verdict) => {
  const answers = {
    'consoleplugins/guest-drain': {},
    'clusteroperators/console': { status: { versions: [{ name: 'operator', version }] } },
    'consoles/cluster': { spec: { plugins } },
  };
  expect(await finding('console', answers)).toMatchObject({ verdict });
});

it.each([
  ['4.19.9', 'upgrade OpenShift'],
  ['4.20.0', 'plugin.enabled'],
])('check says how to get the plugin that console %s is without', async (version, advice) => {
  const answers = {
    'consoleplugins/guest-drain': undefined,
    'clusteroperators/console': { status: { versions: [{ name: 'operator', version }] } },
  };
  expect(await finding('console', answers)).toMatchObject({ verdict: 'Note', remedy: expect.stringContaining(advice) });
});

it("check finds a certificate that the webhooks' authority has not signed", async () => {
  const [authority, other] = await Promise.all([Authority.create('service-ca'), Authority.create('service-ca')]);
  const { cert } = await authority.issue('guest-drain-controller');
  const verdictWith = async (bundle: string) => {
    const answers = {
      'guest-drain-controller-tls': { data: { 'tls.crt': btoa(cert) } },
      'guest-drain-gates': { webhooks: [{ clientConfig: { caBundle: btoa(bundle) } }] },
    };
    return (await finding('certificate', answers))?.verdict;
  };
  expect([await verdictWith(other.cert + authority.cert), await verdictWith(other.cert)]).toEqual(['OK', 'Trouble']);
});

it('check names the kinds that are not served, and takes either version of Cluster API', async () => {
  const served = (...names: string[]) => ({ resources: names.map((name) => ({ name })) });
  const answers = {
    'guestdrain.io/v1alpha1': served('hostmaintenances', 'guestmaintenances', 'maintenancepolicies'),
    'kubevirt.io/v1': served('virtualmachines', 'virtualmachineinstances', 'virtualmachineinstancemigrations'),
    'hypershift.openshift.io/v1beta1': served('hostedclusters', 'nodepools'),
    'cluster.x-k8s.io/v1beta1': undefined,
    'cluster.x-k8s.io/v1beta2': served('machines'),
  };
  expect(await finding('kinds', answers)).toMatchObject({ message: 'The cluster does not serve HostRollout.' });
});

it('gather takes the logs, also from before a crash, without their credentials, and lists what it may not read', async () => {
  const pod = { metadata: meta('guest-drain/one'), status: { containerStatuses: [{ restartCount: 1 }] } };
  const session = await sessionWith({
    '/pods': { metadata: {}, items: [pod] },
    '/one/log': 'leading\nBearer abc.def\n',
  });
  const { files } = await gatherContents(session, 'guest-drain');
  for (const name of ['one.log', 'one.previous.log'])
    expect(files.get(`logs/${name}`)).toBe('leading\nBearer REDACTED\n');
  expect(files.get('gaps.txt')).toContain('objects/nodes.yaml: not for you');
});

import { X509Certificate } from 'node:crypto';
import { inVersion, type Resource } from '../../api/object';
import { CONSOLE_PLUGIN, CONTROLLER, GATES, OLDEST_CONSOLE } from '../../api/ours/installation';
import { REQUESTER_ANNOTATION } from '../../api/ours/labels';
import { GuestMaintenances, HostMaintenances, MaintenancePolicies } from '../../api/ours/maintenance';
import { HostRollouts } from '../../api/ours/rollouts';
import { CLUSTER_API_VERSIONS, HostedClusters, Machines, NodePools } from '../../api/upstream/hypershift';
import { Deployments, Secrets, Webhooks } from '../../api/upstream/kubernetes';
import { Migrations, VirtualMachineInstances, VirtualMachines } from '../../api/upstream/kubevirt';
import { ClusterOperators, ConsolePlugins, Consoles } from '../../api/upstream/openshift';
import { plural } from '../../core/requests/messages';
import { pathOf } from '../../kube/client';
import { hasCode, ignoring, messageOf } from '../../kube/errors';
import { watchUntil } from '../follow';
import { Pulse } from '../installation';
import type { Session } from '../session';
import { type Finding, note, ok, orUnknown, type Result, trouble } from './findings';
import { checkControllersRights, checkOwnRights } from './rights';

/** `namespace` is the controller's. */
type Check = (session: Session, namespace: string) => Promise<Result>;

/** OpenShift renews a serving certificate many months ahead, so one this close to its end is not being renewed. */
const MIN_CERTIFICATE_DAYS = 7;

const reinstall = (namespace: string): string =>
  `Run "helm upgrade guest-drain CHART -n ${namespace} --reset-then-reuse-values".`;
const readLog = (namespace: string): string =>
  `Run "oc -n ${namespace} describe pods" and "oc -n ${namespace} logs deployment/${CONTROLLER}".`;

const checkReplicas: Check = async ({ client }, namespace) => {
  const controller = await client.find(Deployments, { namespace, name: CONTROLLER });
  if (!controller)
    return trouble(
      `Namespace ${namespace} has no Deployment ${CONTROLLER}.`,
      'Install the chart, or pass --controller-namespace.',
    );
  const [wanted, ready] = [controller.spec?.replicas ?? 1, controller.status?.readyReplicas ?? 0];
  if (wanted === 0)
    return trouble(
      'The controller is scaled to 0.',
      `Run "oc -n ${namespace} scale deployment/${CONTROLLER} --replicas=2".`,
    );
  const message = `${ready} of ${plural(wanted, 'replica')} ready, in namespace ${namespace}.`;
  if (ready < wanted) return trouble(message, readLog(namespace));
  return wanted > 1
    ? ok(message)
    : note(`${message} Work pauses whenever its host is drained.`, 'Set controller.replicas to 2.');
};

const checkLeader: Check = (session, namespace) => {
  const pulse = new Pulse(session, namespace);
  return watchUntil([pulse.leases], session.interrupted, () => {
    if (pulse.hasBeatenSince()) return ok('A replica leads, and is renewing its Lease.');
    return pulse.isSilent ? trouble('No replica leads, so no guest is drained.', readLog(namespace)) : undefined;
  });
};

const checkGates: Check = async ({ client }, namespace) => {
  if (!(await client.find(Webhooks, GATES)))
    return trouble(`The webhook configuration ${GATES.name} is missing, so no VM is protected.`, reinstall(namespace));
  // The API server stores nothing, but calls the same server with the same certificate as it does for a gate.
  const { apiVersion, kind } = HostMaintenances;
  const trial = { apiVersion, kind, metadata: { generateName: 'check-' }, spec: { nodeName: 'none', dryRun: true } };
  try {
    const { metadata } = await client.request<{ metadata: { annotations?: Record<string, string> } }>(
      'POST',
      `${pathOf(HostMaintenances)}?dryRun=All`,
      trial,
    );
    if (metadata.annotations?.[REQUESTER_ANNOTATION])
      return ok('The admission webhooks are in place, and the API server reaches them.');
    return trouble("The webhook that checks a requester's rights is missing.", reinstall(namespace));
  } catch (error) {
    if (!hasCode(error, 500)) throw error;
    const remedy = `Check the replicas, the certificate and any NetworkPolicy. To let VMs go undrained meanwhile, run "oc delete mutatingwebhookconfiguration ${GATES.name}".`;
    return trouble(
      `The API server cannot reach the webhooks, so protected VMs cannot be stopped or moved: ${messageOf(error).replace(/.*": /, '')}`,
      remedy,
    );
  }
};

const certificatesIn = (base64 = ''): X509Certificate[] =>
  (atob(base64).match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []).map(
    (pem) => new X509Certificate(pem),
  );

const checkCertificate: Check = async ({ client }, namespace) => {
  const ref = { namespace, name: `${CONTROLLER}-tls` };
  const [secret, gates] = await Promise.all([client.find(Secrets, ref), client.find(Webhooks, GATES)]);
  const chain = certificatesIn(secret?.data?.['tls.crt']);
  const [certificate] = chain;
  if (!certificate)
    return trouble(
      `Secret ${ref.name} has no certificate.`,
      'Check OpenShift\'s service CA with "oc get clusteroperator service-ca".',
    );

  const renew = `Run "oc -n ${namespace} delete secret ${ref.name}", and OpenShift's service CA issues another.`;
  const endsAt = new Date(certificate.validTo);
  const day = endsAt.toISOString().slice(0, 10);
  if (endsAt.getTime() < Date.now() + MIN_CERTIFICATE_DAYS * 86_400_000)
    return trouble(`The webhooks' certificate is valid only until ${day}.`, renew);
  const isTrusted = (caBundle?: string): boolean =>
    certificatesIn(caBundle).some((authority) => chain.some((link) => link.verify(authority.publicKey)));
  if (gates?.webhooks?.some(({ clientConfig }) => !isTrusted(clientConfig.caBundle)))
    return trouble(`The authority that ${GATES.name} names has not signed the webhooks' certificate.`, renew);
  return ok(`The webhooks' certificate is valid until ${day}.`);
};

const NEEDED_KINDS: Record<string, Resource[][]> = {
  "guest-drain's chart": [[HostRollouts], [HostMaintenances], [GuestMaintenances], [MaintenancePolicies]],
  'OpenShift Virtualization': [[VirtualMachines], [VirtualMachineInstances], [Migrations]],
  HyperShift: [[HostedClusters], [NodePools], CLUSTER_API_VERSIONS.map((version) => inVersion(Machines, version))],
};

const checkKinds: Check = async ({ client }) => {
  const apiVersions = new Set(
    Object.values(NEEDED_KINDS)
      .flat(2)
      .map(({ apiVersion }) => apiVersion),
  );
  const served = new Set<string>();
  for (const apiVersion of apiVersions) {
    const list = await client
      .request<{ resources: { name: string }[] }>('GET', `/apis/${apiVersion}`)
      .catch(ignoring(404));
    for (const { name } of list?.resources ?? []) served.add(`${apiVersion}/${name}`);
  }
  const lacking = Object.entries(NEEDED_KINDS).flatMap(([source, kinds]) =>
    kinds
      .filter((versions) => !versions.some((one) => served.has(`${one.apiVersion}/${one.plural}`)))
      .map(([one]) => ({ source, kind: one?.kind })),
  );
  if (lacking.length === 0)
    return ok("The cluster serves guest-drain's, KubeVirt's, HyperShift's and Cluster API's kinds.");
  return trouble(
    `The cluster does not serve ${lacking.map(({ kind }) => kind).join(', ')}.`,
    `Install or upgrade ${[...new Set(lacking.map(({ source }) => source))].join(' and ')}.`,
  );
};

const checkConsole: Check = async ({ client }) => {
  const operator = await client.find(ClusterOperators, { name: 'console' });
  if (!operator) return note('This cluster has no OpenShift console.');
  const version = operator.status?.versions?.find(({ name }) => name === 'operator')?.version;
  if (!version) throw new Error('The console operator reports no version.');
  const isInstalled = await client.find(ConsolePlugins, CONSOLE_PLUGIN);
  if (version.localeCompare(OLDEST_CONSOLE, 'en', { numeric: true }) < 0) {
    const tooOld = `Console ${version} cannot load the plugin, which needs ${OLDEST_CONSOLE} or later.`;
    return isInstalled
      ? trouble(tooOld, 'Upgrade OpenShift, or set plugin.enabled to false.')
      : note(`${tooOld} It is not installed.`, 'To get it, upgrade OpenShift and then run helm upgrade.');
  }
  if (!isInstalled)
    return note('The console plugin is not installed.', 'To get it, run helm upgrade with plugin.enabled set to true.');
  const enabled = (await client.find(Consoles, { name: 'cluster' }))?.spec?.plugins ?? [];
  return enabled.includes(CONSOLE_PLUGIN.name)
    ? ok(`Console ${version} has the plugin enabled.`)
    : note(
        `Console ${version} has not enabled the plugin.`,
        'Enable it under Administration > Cluster Settings > Configuration > Console.',
      );
};

const CHECKS: Record<string, Check> = {
  replicas: checkReplicas,
  leader: checkLeader,
  gates: checkGates,
  certificate: checkCertificate,
  rights: checkControllersRights,
  'your rights': checkOwnRights,
  kinds: checkKinds,
  console: checkConsole,
};

/** Changes nothing in the cluster. */
export const checkInstall = (session: Session, namespace: string): Promise<Finding[]> =>
  Promise.all(
    Object.entries(CHECKS).map(async ([check, run]) => ({
      subject: 'install',
      check,
      ...(await orUnknown(run(session, namespace))),
    })),
  );

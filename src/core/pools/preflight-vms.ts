import { hasCondition, keyOf, type Ref } from '../../api/object';
import { type Check, POOL_UID_LABEL, type VirtualMachineSettings } from '../../api/ours/pools';
import { INFRA_ENV_LABEL, type InfraEnv, VIRTUAL_HOST_LABEL } from '../../api/upstream/agents';
import { DEFAULT_CLASS_ANNOTATION, DEFAULT_VIRT_CLASS_ANNOTATION } from '../../api/upstream/infrastructure';
import type { StorageClass } from '../../api/upstream/kubernetes';
import { matchesLabels } from '../objects/selectors';
import { parseQuantity } from '../objects/units';
import { check, unchecked } from './check-texts';
import { belongsTo, sharedNameOf } from './ownership';
import type { CheckInputs } from './survey';
import { listOf } from './text';

/** Holds the full discovery image, which is about 1.3 GB. */
export const IMAGE_VOLUME_SIZE = '3Gi';

const amountOf = (quantity: string | undefined): number => parseQuantity(quantity ?? '0') ?? 0;

export function networkOf({ network, namespace }: VirtualMachineSettings): Required<Ref> {
  const [name = '', qualifier] = network.split('/').reverse();
  return { namespace: qualifier ?? namespace, name };
}

/** OpenShift's Multus lets a pod use only these. */
export const mayUseNetwork = (settings: VirtualMachineSettings): boolean =>
  [settings.namespace, 'default'].includes(networkOf(settings).namespace);

export function storageClassOf(
  { rootVolume }: VirtualMachineSettings,
  classes: StorageClass[] = [],
): string | undefined {
  const marked = (annotation: string): StorageClass | undefined =>
    classes.find(({ metadata }) => metadata.annotations?.[annotation] === 'true');
  const chosen = rootVolume.storageClass
    ? classes.find(({ metadata }) => metadata.name === rootVolume.storageClass)
    : (marked(DEFAULT_VIRT_CLASS_ANNOTATION) ?? marked(DEFAULT_CLASS_ANNOTATION));
  return chosen?.metadata.name;
}

/** The servers' own InfraEnv, whose pull secret, proxy and time sources suit VMs on the same network. */
export const modelInfraEnv = (infraEnvs: InfraEnv[]): InfraEnv | undefined =>
  infraEnvs
    .filter(({ metadata, spec }) => spec.pullSecretRef.name && !metadata.labels?.[POOL_UID_LABEL])
    .toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name))[0];

function storageChecks(settings: VirtualMachineSettings, { survey }: CheckInputs): Check[] {
  const name = storageClassOf(settings, survey.storageClasses);
  if (!name) return [check('StorageClass', 'Block', settings.rootVolume.storageClass ?? '')];
  // CDI gives a volume the first set that the profile lists.
  const modes = survey.storageProfile?.status?.claimPropertySets?.[0]?.accessModes;
  return [
    check('StorageClass', 'Block', false),
    modes
      ? check('SharedStorage', 'Warn', !modes.includes('ReadWriteMany') && name)
      : unchecked('SharedStorage', `CDI has no StorageProfile for ${name}`),
  ];
}

/** assisted-service installs on nothing smaller. A native VM's disk only has to hold the system's image. */
const SMALLEST_DISKS = { mixed: '100G', native: '16Gi' };

/** OpenShift's minimums for a worker. */
export function sizeCheck(
  { cores, memory, rootVolume }: VirtualMachineSettings,
  pool: keyof typeof SMALLEST_DISKS,
): Check {
  const undersized = [
    ...(cores < 2 ? ['cores'] : []),
    ...(amountOf(memory) < amountOf('8Gi') ? ['memory'] : []),
    ...(amountOf(rootVolume.size) < amountOf(SMALLEST_DISKS[pool]) ? ['rootVolume.size'] : []),
  ];
  return check('MachineSize', 'Block', listOf(undersized));
}

/** We may not read Secrets there, but an image that was built with one shows that it exists. */
function pullSecretChecks({ pullSecretName }: VirtualMachineSettings, { tenant, infraEnvs }: CheckInputs): Check[] {
  const namespace = tenant.spec.platform.agent?.agentNamespace ?? '';
  const name = pullSecretName ?? modelInfraEnv(infraEnvs)?.spec.pullSecretRef.name;
  if (!name) return [check('PullSecret', 'Block', namespace)];
  const isProven = infraEnvs.some((one) => one.spec.pullSecretRef.name === name && hasCondition(one, 'ImageCreated'));
  return [
    check('PullSecret', 'Block', false),
    check('PullSecretProven', 'Warn', !isProven && keyOf({ namespace, name })),
  ];
}

function exceededQuotas({ memory, rootVolume }: VirtualMachineSettings, { survey, wanted }: CheckInputs): string[] {
  const perMachine = Object.entries({
    memory: amountOf(memory),
    'requests.memory': amountOf(memory),
    'requests.storage': amountOf(rootVolume.size) + amountOf(IMAGE_VOLUME_SIZE),
    persistentvolumeclaims: 2,
    'count/virtualmachines.kubevirt.io': 1,
  });
  return (survey.quotas ?? []).flatMap(({ metadata, status: { hard = {}, used = {} } = {} }) =>
    perMachine
      .filter(
        ([name, each]) => wanted > 0 && name in hard && amountOf(used[name]) + each * wanted > amountOf(hard[name]),
      )
      .map(([name]) => `${metadata.name} ${name}`),
  );
}

function overlappingPools({ pool, competitors, agents }: CheckInputs): string[] {
  const expected = {
    [POOL_UID_LABEL]: pool.metadata.uid,
    [INFRA_ENV_LABEL]: sharedNameOf(pool),
    [VIRTUAL_HOST_LABEL]: 'true',
    'inventory.agent-install.openshift.io/cpu-architecture': 'x86_64',
  };
  const labelSets = [
    expected,
    ...agents.filter((agent) => belongsTo(pool, agent)).map(({ metadata }) => metadata.labels),
  ];
  return competitors
    .filter((other) => !belongsTo(pool, other))
    .filter(({ spec }) =>
      labelSets.some((labels) => matchesLabels(spec.platform.agent?.agentLabelSelector ?? {}, labels)),
    )
    .map(({ metadata }) => (metadata.namespace === pool.metadata.namespace ? metadata.name : keyOf(metadata)));
}

export function virtualMachineChecks(settings: VirtualMachineSettings, inputs: CheckInputs): Check[] {
  const { tenant, survey } = inputs;
  const architecture = tenant.status?.payloadArch ?? 'AMD64';
  return [
    check('NetworkAttachment', 'Block', !survey.networkExists && keyOf(networkOf(settings))),
    ...storageChecks(settings, inputs),
    ...pullSecretChecks(settings, inputs),
    sizeCheck(settings, 'mixed'),
    check('Architecture', 'Block', !['AMD64', 'Multi'].includes(architecture) && architecture),
    check('SelectorOverlap', 'Warn', listOf(overlappingPools(inputs))),
    check('Quota', 'Warn', listOf(exceededQuotas(settings, inputs))),
  ];
}

import { hasCondition, isDeleting } from '../../api/object';
import type { CheckResult } from '../../api/ours/pool-reasons';
import type { Check, HybridNodePool } from '../../api/ours/pools';
import type { HostedCluster, NodePool } from '../../api/upstream/hypershift';
import type { Taint } from '../../api/upstream/kubernetes';
import type { TenantAccess } from '../objects/cluster';
import { groupBy } from '../objects/group-by';
import { check, unchecked } from './check-texts';
import type { PoolSettings } from './objects';
import { agentNamespaceOf, belongsTo } from './ownership';
import { serverChecks } from './preflight-servers';
import { virtualMachineChecks } from './preflight-vms';
import type { CheckInputs } from './survey';
import { listOf, quote } from './text';

const MACHINE_MANAGEMENT_OFF = 'hypershift.openshift.io/disable-machine-management';
const WORST_FIRST: CheckResult[] = ['Block', 'Warn', 'Unknown', 'Pass'];
const MAX_MINOR_SKEW = 3;

export const firstBlock = (checks: Check[]): Check | undefined => checks.find(({ result }) => result === 'Block');

export const worstFirst = (checks: Check[]): Check[] =>
  checks.toSorted((a, b) => WORST_FIRST.indexOf(a.result) - WORST_FIRST.indexOf(b.result));

/** Whether the controller may act for this pool at all. Nothing else is read until these pass. */
export function permissionChecks(
  pool: HybridNodePool,
  tenant: HostedCluster | undefined,
  chart: PoolSettings,
): Check[] {
  const section = pool.spec.kubeVirt ? 'virtualMachines' : 'bareMetal';
  if (!chart[section].enabled) return [check('ProviderEnabled', 'Block', `pools.${section}.enabled`)];
  const outside = (namespace: string | undefined, allowed: string[]): string[] =>
    namespace === undefined || allowed.includes(namespace) ? [] : [namespace];
  const refused = [
    ...outside(pool.spec.kubeVirt?.namespace, chart.virtualMachines.namespaces),
    ...outside(agentNamespaceOf(pool, tenant), chart[section].agentNamespaces),
  ];
  return [check('ProviderEnabled', 'Block', false), check('NamespaceAllowed', 'Block', listOf([...new Set(refused)]))];
}

/** `pausedUntil` is "true" or a time. */
export const isPaused = ({ spec }: HostedCluster | NodePool, now: number): boolean =>
  spec.pausedUntil === 'true' || Date.parse(spec.pausedUntil ?? '') > now;

function unavailability(tenant: HostedCluster, now: number): string | false {
  if (isDeleting(tenant)) return 'Deleting';
  if (isPaused(tenant, now)) return 'Paused';
  return !hasCondition(tenant, 'Available') && 'Unavailable';
}

/** Whether the tenant can take a pool of any kind. */
export function readinessChecks(tenant: HostedCluster, now: number): Check[] {
  const { ignitionEndpoint, controlPlaneEndpoint, version } = tenant.status ?? {};
  const [latest, earlier] = version?.history ?? [];
  const unmanaged = tenant.metadata.annotations?.[MACHINE_MANAGEMENT_OFF] !== undefined;
  return [
    check('TenantAvailable', 'Block', unavailability(tenant, now)),
    check('Endpoints', 'Block', !(ignitionEndpoint && controlPlaneEndpoint?.host) && ''),
    check('MachineManagement', 'Block', unmanaged && MACHINE_MANAGEMENT_OFF),
    // A tenant without workers never completes its first rollout, and that is no upgrade.
    check('TenantSettled', 'Warn', earlier !== undefined && latest?.state === 'Partial' && (latest.version ?? '')),
  ];
}

export function tenantChecks(
  { spec, status }: HybridNodePool,
  tenant: HostedCluster | undefined,
  now: number,
): Check[] {
  if (!tenant) return [check('TenantAvailable', 'Block', 'NotFound')];
  const { type } = tenant.spec.platform;
  return [
    check('TenantPlatform', 'Block', type !== (spec.kubeVirt ? 'Agent' : 'KubeVirt') && type),
    ...readinessChecks(tenant, now),
    // Once the NodePool exists, these fields have no effect.
    ...(status?.nodePoolUID ? [] : nodeChecks(spec, tenant)),
  ];
}

/** A HostedCluster can be Available while its API server is out of reach from here. */
export function connectionCheck({ spec }: HybridNodePool, access: TenantAccess): Check {
  if (access.state === 'Connecting')
    return unchecked('TenantReachable', 'the controller is still connecting to the tenant');
  // Only a pool of servers needs the tenant's objects, so to VMs its size is no obstacle.
  const fails = access.state === 'Unreachable' && !(access.tooLarge && spec.kubeVirt);
  return check('TenantReachable', 'Warn', fails && quote(access.error));
}

export const versionIn = (text = ''): number[] | undefined =>
  /(?:^|:)(\d+)\.(\d+)\.(\d+)[^:/]*$/.exec(text)?.slice(1).map(Number);

const NAME_PART = '[a-z0-9]+(?:[._-]+[a-z0-9]+)*';
const PULL_SPEC = new RegExp(
  `^[\\w.-]+(?::\\d+)?(?:/${NAME_PART})+(?=[:@])(?::\\w[\\w.-]{0,127})?(?:@sha256:[a-f0-9]{64})?$`,
);

/** A registry, a repository, and a tag or a digest. */
export const isPullSpec = (text: string): boolean => PULL_SPEC.test(text);

/** For what any pool gives its nodes, whether it is mixed or native, new or being upgraded. */
export function nodeChecks(
  { releaseImage, taints = [] }: { releaseImage?: string; taints?: Taint[] },
  tenant: HostedCluster,
): Check[] {
  const isMalformed = !!releaseImage && releaseImage !== tenant.spec.release?.image && !isPullSpec(releaseImage);
  const repeated = groupBy(taints, ({ key, effect }) => `${key}:${effect}`).filter(([, alike]) => alike.length > 1);
  return [
    isMalformed ? check('ReleaseImage', 'Block', releaseImage) : releaseCheck(releaseImage, tenant),
    check('DistinctTaints', 'Block', listOf(repeated.map(([taint]) => taint))),
  ];
}

function releaseCheck(image: string | undefined, tenant: HostedCluster): Check {
  if (!image || image === tenant.spec.release?.image) return check('ReleaseVersion', 'Block', false);
  const own = versionIn(image);
  const controlPlane = versionIn(tenant.status?.version?.desired?.version);
  if (!own || !controlPlane) return unchecked('ReleaseVersion', "the image's tag names no version");
  const [majors = 0, minors = 0, patches = 0] = controlPlane.map((part, index) => part - (own[index] ?? 0));
  if (majors > 0) return unchecked('ReleaseVersion', 'the major versions differ');
  const unsuitable = (majors || minors || patches) < 0 || minors > MAX_MINOR_SKEW;
  return check('ReleaseVersion', 'Block', unsuitable && `${own.join('.')} / ${controlPlane.join('.')}`);
}

export function nameChecks(pool: HybridNodePool, namesake: NodePool | undefined): Check[] {
  const { name } = pool.metadata;
  return [
    check('NameUsable', 'Block', !/^[^.]{1,50}$/.test(name) && ''),
    check('NameFree', 'Block', namesake !== undefined && !belongsTo(pool, namesake) && `NodePool ${name}`),
  ];
}

export function providerChecks(inputs: CheckInputs): Check[] {
  const { kubeVirt, bareMetal } = inputs.pool.spec;
  return [
    check('Operators', 'Block', listOf(inputs.survey.missingKinds)),
    ...(kubeVirt ? virtualMachineChecks(kubeVirt, inputs) : []),
    ...(bareMetal ? serverChecks(bareMetal, inputs) : []),
    check('Reachability', 'Unknown', ''),
  ];
}

import { pMapIterable } from 'p-map';
import { type HostedCluster, HostedClusters } from '../../api/upstream/hypershift';
import { plural } from '../../core/requests/messages';
import { type Finding, findingsScreen, isWell, type Result, unknown } from '../check/findings';
import { checkInstall } from '../check/install';
import { checkTenant } from '../check/tenants';
import { EXIT, type ExitCode, explain } from '../errors';
import { findControllerNamespace } from '../installation';
import type { Session } from '../session';
import { toned } from '../terminal';

const TENANTS_AT_ONCE = 2;

/** A name or namespace that finds no tenant is refused, or a typing error would pass the check. */
async function findTenants(
  { client, options: { namespace } }: Session,
  names: string[],
): Promise<{ tenants: HostedCluster[]; failure?: Result }> {
  let all: HostedCluster[];
  try {
    all = await client.list(HostedClusters, { namespace });
  } catch (error) {
    return { tenants: [], failure: unknown(explain(error)) };
  }
  const stranger = names.find((name) => !all.some(({ metadata }) => metadata.name === name));
  if (stranger || (namespace && all.length === 0)) {
    const which = [stranger && `named ${stranger}`, namespace && `in namespace ${namespace}`].filter(Boolean).join(' ');
    throw new Error(`There is no HostedCluster ${which}. See "oc get hostedclusters -A".`);
  }
  return { tenants: all.filter(({ metadata }) => names.length === 0 || names.includes(metadata.name)) };
}

/** Checks the install, and then the named tenants or all of them. */
export async function check(session: Session, names: string[]): Promise<ExitCode> {
  const { terminal, interrupted } = session;
  const findings: Finding[] = [];
  function add(title: string, more: Finding[]): void {
    findings.push(...more);
    if (!terminal.isForPrograms && !interrupted.aborted) terminal.show(...findingsScreen(title, more));
  }

  const { tenants, failure } = await findTenants(session, names);
  const controllerNamespace = await findControllerNamespace(session);
  add('Install', await checkInstall(session, controllerNamespace));
  if (failure) add('Tenants', [{ subject: 'tenants', check: 'list', ...failure }]);
  const canPreview = !findings.some((one) => one.check === 'leader' && one.verdict === 'Trouble');
  const site = { session, controllerNamespace, canPreview };
  for await (const more of pMapIterable(tenants, (tenant) => checkTenant(tenant, site), {
    concurrency: TENANTS_AT_ONCE,
  }))
    add(`Tenant ${more[0]?.subject}`, more);
  interrupted.throwIfAborted();

  const unwell = findings.filter((one) => !isWell(one));
  terminal.emit({ healthy: unwell.length === 0, findings });
  if (!terminal.isForPrograms)
    terminal.show(
      '',
      unwell.length === 0
        ? toned('good', 'All is well.')
        : toned('bad', `${plural(unwell.length, 'check')} found trouble or could not be made.`),
    );
  return unwell.length === 0 ? EXIT.ok : EXIT.trouble;
}

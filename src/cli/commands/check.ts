import { pMapIterable } from 'p-map';
import { HostedClusters } from '../../api/upstream/hypershift';
import { plural } from '../../core/requests/messages';
import { ignoring } from '../../kube/errors';
import { type Finding, findingsScreen, isWell, unknown } from '../check/findings';
import { checkInstall } from '../check/install';
import { checkTenant } from '../check/tenants';
import { EXIT, type ExitCode, explain } from '../errors';
import { findControllerNamespace } from '../installation';
import type { Session } from '../session';
import { toned } from '../terminal';

const TENANTS_AT_ONCE = 2;

/** Checks the install, and then the named tenants or all of them. */
export async function check(session: Session, names: string[]): Promise<ExitCode> {
  const { terminal, interrupted } = session;
  const findings: Finding[] = [];
  function add(title: string, more: Finding[]): void {
    findings.push(...more);
    if (!terminal.isForPrograms && !interrupted.aborted) terminal.show(...findingsScreen(title, more));
  }

  const listing = session.list(HostedClusters).catch(ignoring(404));
  const all = await listing.then(
    (tenants = []) => tenants,
    (error: unknown) => unknown(explain(error)),
  );
  const tenants = Array.isArray(all)
    ? all.filter(({ metadata }) => names.length === 0 || names.includes(metadata.name))
    : [];
  const stranger = names.find((name) => !tenants.some(({ metadata }) => metadata.name === name));
  if (stranger && Array.isArray(all))
    throw new Error(`There is no HostedCluster named ${stranger}. Check the name with "oc get hostedclusters -A".`);

  const controllerNamespace = await findControllerNamespace(session);
  add('Install', await checkInstall(session, controllerNamespace));
  if (!Array.isArray(all)) add('Tenants', [{ subject: 'tenants', check: 'list', ...all }]);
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

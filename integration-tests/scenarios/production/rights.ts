import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { findBinaries } from '../../lab/control-plane/binaries';
import { render, type Rendered } from './chart';

export interface AuditEvent {
  verb: string;
  requestURI: string;
  objectRef?: { apiGroup?: string; resource: string; subresource?: string; namespace?: string; name?: string };
  annotations?: Record<string, string>;
}

interface Right {
  verb: string;
  group: string;
  resource: string;
  namespace?: string;
  name?: string;
}

/** One for each verb, resource and name that is bound to the controller. */
function rightsIn(chart: Rendered[]): Right[] {
  const bindings = chart.filter(({ subjects }) => subjects?.some(({ name }) => name === 'guest-drain-controller'));
  return bindings.flatMap(({ roleRef, metadata: { namespace } }) => {
    const role = chart.find(({ kind, metadata }) => kind === roleRef?.kind && metadata.name === roleRef.name);
    if (!role?.rules) throw new Error(`The controller is bound to ${roleRef?.name}, which is not in the chart.`);
    return role.rules.flatMap(({ apiGroups, resources, verbs, resourceNames = [undefined] }) =>
      apiGroups.flatMap((group) =>
        resources.flatMap((resource) =>
          verbs.flatMap((verb) => resourceNames.map((name) => ({ verb, group, resource, namespace, name }))),
        ),
      ),
    );
  });
}

function usesIn({ verb, requestURI, objectRef, annotations }: AuditEvent): Right[] {
  if (!objectRef || annotations?.['authorization.k8s.io/decision'] !== 'allow') return [];
  const { apiGroup: group = '', subresource, namespace, name } = objectRef;
  const use = { verb, group, resource: objectRef.resource + (subresource ? `/${subresource}` : ''), namespace, name };
  // Two checks are made inside a request, and have no event of their own.
  if (requestURI.endsWith('/evacuate/cancel')) return [use, { ...use, resource: `${use.resource}/cancel` }];
  if (verb === 'create' && use.resource === 'rolebindings')
    return [use, { verb: 'bind', group, resource: 'clusterroles' }];
  return [use];
}

const needs = (use: Right, right: Right) =>
  use.verb === right.verb &&
  use.group === right.group &&
  use.resource === right.resource &&
  (right.namespace ?? use.namespace) === use.namespace &&
  (use.verb === 'bind' || (right.name ?? use.name) === use.name);

export function unusedRights(chart: Rendered[], events: AuditEvent[]) {
  const uses = events.flatMap(usesIn);
  return rightsIn(chart)
    .filter((right) => !uses.some((use) => needs(use, right)))
    .map(({ verb, group, resource, namespace, name }) =>
      [verb, resource, group && `(${group})`, name, namespace && `in ${namespace}`].filter(Boolean).join(' '),
    );
}

const readAudit = (labDirs: string[]): AuditEvent[] =>
  labDirs
    .map((dir) => join(dir, 'audit.jsonl'))
    .filter(existsSync)
    .flatMap((file) => readFileSync(file, 'utf8').split('\n').slice(0, -1))
    .map((line) => JSON.parse(line));

async function passedInFull(project: TestProject) {
  const { testFiles } = await project.globTestFiles();
  const passed = project.vitest.state.getTestModules().filter((module) => module.state() === 'passed');
  return (
    !project.globalConfig.testNamePattern && testFiles.every((file) => passed.some(({ moduleId }) => moduleId === file))
  );
}

/** A global set-up. After a full run it fails if the chart grants the controller a right that no scenario used. */
export default function setUp(project: TestProject) {
  return async () => {
    if (process.env.LAB_DIR || !(await passedInFull(project))) return;
    const { root } = project.getProvidedContext().labs;
    const events = readAudit(readdirSync(root).map((name) => join(root, name)));
    const unused = unusedRights(render((await findBinaries()).helm), events);
    if (unused.length === 0) return console.log('The controller used every right that the chart grants it.');
    console.error(
      `The chart grants rights that no scenario used. Remove them, or test them:\n  ${unused.join('\n  ')}`,
    );
    process.exitCode = 1;
  };
}

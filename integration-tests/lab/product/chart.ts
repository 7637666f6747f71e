import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { parseAllDocuments } from 'yaml';
import type { Manifest } from '../../../src/kube/client';
import type { Cluster } from '../cluster';
import type { Site } from '../site';

export const PRODUCT_NAMESPACE = 'guest-drain';

async function run(program: string, args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { maxBuffer: 2 ** 26 })).stdout;
  } catch (error) {
    throw new Error(`The chart cannot be installed: ${(error as { stderr?: string }).stderr?.trim() || String(error)}`);
  }
}

function stage(site: Site, name: string, content: object): string {
  const path = join(site.stateDir, `${name}.json`);
  writeFileSync(path, JSON.stringify(content));
  return path;
}

/** Later sets of values win. Hooks are left out, since the lab runs no containers. */
export async function renderChart(site: Site, values: object[]): Promise<Manifest[]> {
  const files = values.map((set, index) => `--values=${stage(site, `values-${index}`, set)}`);
  const chart = join(site.root, 'charts', 'guest-drain');
  const args = ['template', 'guest-drain', chart, `--namespace=${PRODUCT_NAMESPACE}`, '--no-hooks', ...files];
  const documents = parseAllDocuments(await run(site.binaries.helm, args));
  return documents.map((document) => document.toJS() as Manifest | null).filter((manifest) => manifest !== null);
}

export async function applyManifests({ site, plane }: Cluster, items: Manifest[]): Promise<void> {
  await run(site.binaries.kubectl, [
    `--kubeconfig=${plane.kubeconfigPath}`,
    `--cache-dir=${join(site.stateDir, 'kubectl')}`,
    'apply',
    '--server-side',
    '--force-conflicts',
    `--filename=${stage(site, 'manifests', { apiVersion: 'v1', kind: 'List', items })}`,
  ]);
}

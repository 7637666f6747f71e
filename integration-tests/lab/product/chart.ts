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
export async function renderChart(site: Site, values: object[], root = site.root): Promise<Manifest[]> {
  const files = values.map((set, index) => `--values=${stage(site, `values-${index}`, set)}`);
  const chart = join(root, 'charts', 'guest-drain');
  const args = ['template', 'guest-drain', chart, `--namespace=${PRODUCT_NAMESPACE}`, '--no-hooks', ...files];
  const documents = parseAllDocuments(await run(site.binaries.helm, args));
  return documents.map((document) => document.toJS() as Manifest | null).filter((manifest) => manifest !== null);
}

/** The server refuses unknown fields itself. kubectl's own check has it build all its schemas, which can time out. */
export const applyManifests = (cluster: Cluster, items: Manifest[]): Promise<void> =>
  kubectl(cluster, items, 'apply', '--server-side', '--force-conflicts', '--validate=false');

export const deleteManifests = (cluster: Cluster, items: Manifest[]): Promise<void> =>
  kubectl(cluster, items, 'delete', '--ignore-not-found');

async function kubectl({ site, plane }: Cluster, items: Manifest[], ...command: string[]): Promise<void> {
  if (items.length === 0) return;
  await run(site.binaries.kubectl, [
    `--kubeconfig=${plane.kubeconfigPath}`,
    `--cache-dir=${join(site.stateDir, 'kubectl')}`,
    ...command,
    `--filename=${stage(site, 'manifests', { apiVersion: 'v1', kind: 'List', items })}`,
  ]);
}

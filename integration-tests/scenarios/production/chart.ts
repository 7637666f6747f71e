import { execFileSync } from 'node:child_process';
import { parseAllDocuments } from 'yaml';
import { LAB_VALUES } from '../../lab/product/values';

export const CHART = 'charts/guest-drain';
export const RELEASE = ['guest-drain', '--namespace=guest-drain'];

export interface Rule {
  apiGroups: string[];
  resources: string[];
  verbs: string[];
  resourceNames?: string[];
}

export interface Rendered {
  apiVersion: string;
  kind: string;
  metadata: { namespace?: string; name: string };
  rules?: Rule[];
  roleRef?: { kind: string; name: string };
  subjects?: { kind: string; name: string }[];
}

/** The chart with the lab's values, without its hooks. */
export function render(helm: string, ...flags: string[]): Rendered[] {
  const args = ['template', ...RELEASE, CHART, '--no-hooks', '--values=-', ...flags];
  const text = execFileSync(helm, args, { input: JSON.stringify(LAB_VALUES), encoding: 'utf8', maxBuffer: 2 ** 26 });
  return parseAllDocuments(text).flatMap((document) => document.toJS() ?? []);
}

// Two lines of defence keep credentials out of the archive: only listed fields go in, and all text is then searched.

import type { KubeObject } from '../../api/object';
import { withoutWebhookPaths } from '../../kube/errors';

/** Others may hold a copy of the whole object, as kubectl's last-applied-configuration does. */
const KEPT_ANNOTATIONS =
  /^(guestdrain\.io\/|machineconfiguration\.openshift\.io\/(desired|current|lastApplied|state)|(machine\.)?cluster\.x-k8s\.io\/)/;

function valueAt(value: unknown, [key, ...rest]: string[]): unknown {
  if (key === undefined || value === undefined || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => valueAt(item, [key, ...rest]));
  return valueAt((value as Record<string, unknown>)[key], rest);
}

/** The object's identity and the given fields, each under its dotted path. A path goes through every item of a list. */
export function excerpt(object: KubeObject, paths: string[]): object {
  const { managedFields, annotations = {}, ...metadata } = object.metadata;
  const kept = Object.entries(annotations).filter(([key]) => KEPT_ANNOTATIONS.test(key));
  return {
    metadata: { ...metadata, annotations: Object.fromEntries(kept) },
    ...Object.fromEntries(paths.map((path) => [path, valueAt(object, path.split('.'))])),
  };
}

const CREDENTIALS = [
  /-----BEGIN [A-Z ]+-----[^]*?(-----END [A-Z ]+-----|$)/g,
  // The same in base64, as a kubeconfig has it.
  /LS0tLS1CRUdJTi[\w+/=]*/g,
  /\beyJ[\w-]{8,}\.[\w-]+\.[\w-]*/g,
  /\bsha256~[\w-]+/g,
  /(?<=\bbearer\s)[\w.~+/=-]+/gi,
  /(?<=(token|password|passwd|secret|api[-_]?key)\\?"?(=|\\?":\s?\\?"))[^\s"\\,&]+/gi,
  /(?<=:\/\/)[^\s/@]+(?=@)/g,
];

/** People paste credentials into reasons, and servers quote them in errors. */
export const scrub = (text: string): string =>
  CREDENTIALS.reduce((clean, pattern) => clean.replace(pattern, 'REDACTED'), withoutWebhookPaths(text));

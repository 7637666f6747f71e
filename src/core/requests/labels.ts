import { cut } from '../../api/text';

const MAX_LABEL_LENGTH = 63;

/** A name can be longer than a label's value may be, so it is cut as Kubernetes cuts a Node's hostname label. */
export const toLabelValue = (name: string): string => cut(name, MAX_LABEL_LENGTH).replace(/[-.]+$/, '');

/** Labels from names, leaving out those that are not known. */
export const toLabels = (names: Record<string, string | undefined>): Record<string, string> =>
  Object.fromEntries(Object.entries(names).flatMap(([key, name]) => (name ? [[key, toLabelValue(name)]] : [])));

import { stringify } from 'yaml';
import type { KeyPair } from './certificates';

export interface Endpoint {
  name: string;
  server: string;
  ca: string;
}

export const base64 = (text: string): string => Buffer.from(text).toString('base64');

export function kubeconfigFor({ name, server, ca }: Endpoint, credential: string | KeyPair): string {
  const user =
    typeof credential === 'string'
      ? { token: credential }
      : { 'client-certificate-data': base64(credential.cert), 'client-key-data': base64(credential.key) };
  return stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { server, 'certificate-authority-data': base64(ca) } }],
    users: [{ name, user }],
  });
}

import { stringify } from 'yaml';
import type { KeyPair } from './certificates';

export interface Endpoint {
  name: string;
  server: string;
  ca: string;
}

export const base64 = (text: string): string => Buffer.from(text).toString('base64');

type Credential = { token: string } | { tokenFile: string } | KeyPair;

function userWith(credential: Credential): object {
  if ('token' in credential) return credential;
  // What a pod's client does: it reads the file again as the token rotates.
  if ('tokenFile' in credential) return { 'auth-provider': { name: 'tokenFile', config: credential } };
  return { 'client-certificate-data': base64(credential.cert), 'client-key-data': base64(credential.key) };
}

export function kubeconfigFor({ name, server, ca }: Endpoint, credential: Credential): string {
  return stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { server, 'certificate-authority-data': base64(ca) } }],
    users: [{ name, user: userWith(credential) }],
  });
}

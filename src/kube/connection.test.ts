import { inspect } from 'node:util';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { inlineConnection } from './connection';

const SECRET = 'hunter2-hunter2';
const base64 = (text: string) => Buffer.from(text).toString('base64');

const kubeconfig = (user: object, cluster: object = {}, current = 'admin') =>
  stringify({
    'current-context': current,
    contexts: [{ name: 'admin', context: { cluster: 'guest', user: 'admin' } }],
    clusters: [{ name: 'guest', cluster: { server: 'https://kube-apiserver:6443', ...cluster } }],
    users: [{ name: 'admin', user }],
  });

describe("someone else's kubeconfig", () => {
  it('gives inline credentials, and never switches verification off', async () => {
    const user = { token: SECRET, 'client-certificate-data': base64('cert'), 'client-key-data': base64('key') };
    const cluster = { 'certificate-authority-data': base64('ca'), 'insecure-skip-tls-verify': true };
    const { tls, headers } = inlineConnection(kubeconfig(user, cluster));
    expect(tls).toEqual({ ca: 'ca', cert: 'cert', key: 'key' });
    expect(await headers()).toEqual({ authorization: `Bearer ${SECRET}` });
  });

  it.each([
    ['a command', kubeconfig({ exec: { command: 'echo', args: [SECRET] } }), 'no inline credentials'],
    ['a token file', kubeconfig({ tokenFile: `/${SECRET}` }), 'no inline credentials'],
    ['key files', kubeconfig({ 'client-certificate': 'tls.crt', 'client-key': SECRET }), 'no inline credentials'],
    ['an auth provider', kubeconfig({ 'auth-provider': { config: { token: SECRET } } }), 'no inline credentials'],
    ['plain HTTP', kubeconfig({ token: SECRET }, { server: 'http://kube-apiserver' }), 'not an https URL'],
    ['no such context', kubeconfig({ token: SECRET }, {}, 'other'), 'names no cluster and user'],
    ['broken YAML', `users: [{token: ${SECRET}`, 'malformed'],
  ])('with %s is refused, and not quoted', (_, text, problem) => {
    expect(() => inlineConnection(text)).toThrow(problem);
    try {
      inlineConnection(text);
    } catch (error) {
      expect(inspect(error)).not.toContain(SECRET);
    }
  });
});

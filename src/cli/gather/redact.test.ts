import fc from 'fast-check';
import { expect, it } from 'vitest';
import { meta } from '../../core/testing/objects';
import { excerpt, scrub } from './redact';

const SETTINGS: ((secret: string) => string)[] = [
  (secret) => `Authorization: Bearer ${secret}`,
  (secret) => `oc login --token=sha256~${secret}`,
  (secret) => `eyJhbGciOiJSUzI1NiJ9.${secret}.${secret}`,
  (secret) => `-----BEGIN RSA PRIVATE KEY-----\n${secret}\n-----END RSA PRIVATE KEY-----`,
  (secret) => `a log that ends in -----BEGIN PRIVATE KEY-----\\n${secret}`,
  (secret) => `client-key-data: LS0tLS1CRUdJTi${secret}`,
  (secret) => JSON.stringify({ msg: JSON.stringify({ accessToken: secret }) }),
  (secret) => `BMC PASSWORD=${secret}`,
  (secret) => `https://root:${secret}@bmc.example/`,
  (secret) => `failed calling webhook "eviction.guestdrain.io": Post "https://guest-drain.svc:443/${secret}/eviction"`,
];

it('takes credentials out of free text', () => {
  const prose = fc.stringMatching(/^[a-z ,.]{0,20}$/);
  fc.assert(
    fc.property(
      fc.constantFrom(...SETTINGS),
      fc.stringMatching(/^Q[A-Za-z0-9]{16,40}$/),
      prose,
      (setting, secret, words) => {
        expect(scrub(`${words} ${setting(secret)} ${words}`)).not.toContain(secret);
      },
    ),
  );
});

it('leaves what support needs', () => {
  const line = '{"level":"warn","error":"Secret clusters-a/service-network-admin-kubeconfig has no kubeconfig"}';
  expect(scrub(line)).toBe(line);
});

it('keeps only the named fields, and the annotations that are known to be harmless', () => {
  const annotations = { 'guestdrain.io/hold': '{}', 'kubectl.kubernetes.io/last-applied-configuration': 'all of it' };
  const object = {
    metadata: meta('gates', { annotations }),
    webhooks: [{ name: 'a', clientConfig: { url: 'secret' } }],
  };
  expect(excerpt(object, ['webhooks.name', 'spec.absent'])).toEqual({
    metadata: { ...object.metadata, annotations: { 'guestdrain.io/hold': '{}' } },
    'webhooks.name': ['a'],
  });
});

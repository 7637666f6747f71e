import { getCiphers, type SecureContextOptions, type SecureVersion } from 'node:tls';
import type { Logger } from 'pino';
import { type KubeObject, resource } from '../../api/object';
import { pause } from '../../kube/backoff';
import { Cache } from '../../kube/cache';
import type { Client } from '../../kube/client';

interface ProfileSpec {
  /** By their names in OpenSSL. */
  ciphers?: string[];
  minTLSVersion?: string;
}

export interface SecurityProfile {
  type?: string;
  custom?: ProfileSpec;
}

export type TlsSettings = Pick<SecureContextOptions, 'ciphers' | 'minVersion'>;

/** What a server must offer now, and news of changes. */
export interface TlsProfile {
  settings(): TlsSettings;
  onChange(listener: () => void): void;
}

export const APIServers = resource<KubeObject & { spec?: { tlsSecurityProfile?: SecurityProfile } }>(
  'config.openshift.io/v1',
  'APIServer',
);

/** A server starts with the default profile if the cluster's takes longer to read. */
const FIRST_READ_MS = 5000;

const withEitherKey = (...ciphers: string[]): string[] =>
  ciphers.flatMap((cipher) => [`ECDHE-ECDSA-${cipher}`, `ECDHE-RSA-${cipher}`]);

const MODERN = ['TLS_AES_128_GCM_SHA256', 'TLS_AES_256_GCM_SHA384', 'TLS_CHACHA20_POLY1305_SHA256'];
const INTERMEDIATE = [...MODERN, ...withEitherKey('AES128-GCM-SHA256', 'AES256-GCM-SHA384', 'CHACHA20-POLY1305')];
const OLD = [
  ...INTERMEDIATE,
  ...withEitherKey('AES128-SHA256', 'AES128-SHA', 'AES256-SHA384', 'AES256-SHA'),
  ...['GCM-SHA256', 'SHA256', 'SHA'].map((mode) => `AES128-${mode}`),
  ...['GCM-SHA384', 'SHA256', 'SHA'].map((mode) => `AES256-${mode}`),
];

const PROFILES: Record<string, ProfileSpec> = {
  Old: { ciphers: OLD, minTLSVersion: 'VersionTLS10' },
  Intermediate: { ciphers: INTERMEDIATE, minTLSVersion: 'VersionTLS12' },
  Modern: { ciphers: MODERN, minTLSVersion: 'VersionTLS13' },
};

const VERSIONS: Record<string, SecureVersion> = {
  VersionTLS10: 'TLSv1',
  VersionTLS11: 'TLSv1.1',
  VersionTLS12: 'TLSv1.2',
  VersionTLS13: 'TLSv1.3',
};

/** As OpenShift's own servers do, it skips ciphers that it does not have, and takes no profile for Intermediate. */
function tlsSettingsOf({ type = '', custom }: SecurityProfile = {}): TlsSettings {
  const { ciphers = [], minTLSVersion = '' } = (type === 'Custom' ? custom : PROFILES[type]) ?? {
    ciphers: INTERMEDIATE,
  };
  const minVersion = VERSIONS[minTLSVersion] ?? 'TLSv1.2';
  const available = ciphers.filter((cipher) => getCiphers().includes(cipher.toLowerCase()));
  // An empty list would mean Node's defaults, which may be weaker than what was asked for.
  if (available.length === 0) return tlsSettingsOf({ type: 'Modern' });
  // OpenSSL 3 refuses the signatures of TLS 1.0 and 1.1 at any higher security level.
  const level = minVersion === 'TLSv1' || minVersion === 'TLSv1.1' ? ['@SECLEVEL=0'] : [];
  return { minVersion, ciphers: [...available, ...level].join(':') };
}

export const DEFAULT_TLS_PROFILE: TlsProfile = { settings: () => tlsSettingsOf(), onChange: () => undefined };

/** Follows the APIServer "cluster" until the process ends. While it cannot be read, the last known profile applies. */
export async function watchTlsProfile(client: Client, log: Logger): Promise<TlsProfile> {
  let reported: string | undefined;
  function onHealth(): void {
    const { problem } = servers;
    if (problem && problem !== reported) log.warn({ error: problem }, "cannot watch the cluster's TLS profile");
    reported = problem;
  }
  const servers = new Cache(client, APIServers, { fieldSelector: 'metadata.name=cluster', onHealth });
  const { signal } = new AbortController();
  await Promise.race([servers.start(signal), pause(FIRST_READ_MS, signal)]);
  return {
    settings: () => tlsSettingsOf(servers.get({ name: 'cluster' })?.spec?.tlsSecurityProfile),
    onChange: (listener) => void servers.onChange(listener),
  };
}

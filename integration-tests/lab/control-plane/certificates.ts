import { KeyObject, randomBytes, type webcrypto } from 'node:crypto';
import * as x509 from '@peculiar/x509';
import { LOOPBACK } from './ports';

// ECDSA, because RSA keys and handshakes would be much of the lab's start-up time.
const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 86_400_000;

export interface KeyPair {
  cert: string;
  key: string;
}

const newKeys = (): Promise<CryptoKeyPair> => crypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);

const common = (): { serialNumber: string; notBefore: Date; notAfter: Date; signingAlgorithm: typeof ALGORITHM } => ({
  serialNumber: `01${randomBytes(8).toString('hex')}`,
  notBefore: new Date(Date.now() - DAY_MS),
  notAfter: new Date(Date.now() + 365 * DAY_MS),
  signingAlgorithm: ALGORITHM,
});

export class Authority {
  private constructor(
    private readonly subject: string,
    private readonly keys: CryptoKeyPair,
    readonly cert: string,
  ) {}

  static async create(name: string): Promise<Authority> {
    const keys = await newKeys();
    const cert = await x509.X509CertificateGenerator.createSelfSigned({
      ...common(),
      name: `CN=${name}`,
      keys,
      extensions: [
        new x509.BasicConstraintsExtension(true, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      ],
    });
    return new Authority(cert.subject, keys, `${cert.toString('pem')}\n`);
  }

  /** For a client with this name, or for a server with this name on loopback. */
  async issue(name: string): Promise<KeyPair> {
    const keys = await newKeys();
    const cert = await x509.X509CertificateGenerator.create({
      ...common(),
      subject: `CN=${name}`,
      issuer: this.subject,
      publicKey: keys.publicKey,
      signingKey: this.keys.privateKey,
      extensions: [
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth, x509.ExtendedKeyUsage.clientAuth]),
        new x509.SubjectAlternativeNameExtension([
          { type: 'dns', value: name },
          { type: 'dns', value: 'localhost' },
          { type: 'ip', value: LOOPBACK },
        ]),
      ],
    });
    const key = KeyObject.from(keys.privateKey as webcrypto.CryptoKey).export({ type: 'sec1', format: 'pem' });
    return { cert: `${cert.toString('pem')}\n`, key: key.toString() };
  }
}

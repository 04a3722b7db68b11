import { KeyObject, webcrypto } from 'node:crypto';

const VALID_DAYS = 90;
const DAY_MS = 86_400_000;

/** In PEM. The certificate is self-signed, so it is also what clients trust. */
export interface Identity {
  certificate: string;
  privateKey: string;
}

export async function makeIdentity(addresses: string[]): Promise<Identity> {
  await import('reflect-metadata');
  const x509 = await import('@peculiar/x509');
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: 'CN=sendfault lab',
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + VALID_DAYS * DAY_MS),
    signingAlgorithm: algorithm,
    keys,
    extensions: [
      new x509.SubjectAlternativeNameExtension(addresses.map((value) => ({ type: 'ip', value }))),
    ],
  });
  return {
    certificate: `${certificate.toString('pem')}\n`,
    privateKey: String(KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' })),
  };
}

import { generateKeyPairSync, sign } from 'node:crypto';

function der(tag, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const size = body.length;
  const length = size < 128 ? [size] : size < 256 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
}

const sequence = (...parts) => der(0x30, ...parts);
const oid = (hex) => der(0x06, Buffer.from(hex, 'hex'));
const commonName = (name) => sequence(der(0x31, sequence(oid('550403'), der(0x0c, name))));

const ECDSA_WITH_SHA256 = sequence(oid('2a8648ce3d040302'));
const VERSION_3 = der(0xa0, der(0x02, [2]));
const IS_AUTHORITY = der(0xa3, sequence(sequence(oid('551d13'), der(0x04, sequence(der(0x01, [0xff]))))));

/** A fresh X.509 certificate and key in PEM, signed by `issuer`, or else an authority signed by itself. */
export function certificate(name, issuer?) {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = privateKey.export({ type: 'pkcs8', format: 'pem' });
  const claims = sequence(
    VERSION_3,
    der(0x02, [1]),
    ECDSA_WITH_SHA256,
    commonName(issuer?.name ?? name),
    sequence(der(0x17, '200101000000Z'), der(0x18, '99991231235959Z')),
    commonName(name),
    publicKey.export({ type: 'spki', format: 'der' }),
    issuer === undefined ? IS_AUTHORITY : [],
  );
  const signed = sequence(claims, ECDSA_WITH_SHA256, der(0x03, [0], sign('sha256', claims, issuer?.key ?? key)));
  const lines = signed.toString('base64').match(/.{1,64}/g);
  return { name, key, cert: `-----BEGIN CERTIFICATE-----\n${lines.join('\n')}\n-----END CERTIFICATE-----\n` };
}

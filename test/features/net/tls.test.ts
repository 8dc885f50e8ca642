import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { expect, test } from 'vitest';
import { certificate } from '../../support/certificates.ts';
import { folderWith } from '../../support/files.ts';
import { freePort } from '../../support/redis-process.ts';
import { clientOn, countRemainingBytes, MB, networkedServer } from './support.ts';

const authority = certificate('authority');
const own = certificate('localhost', authority);
const PEERS = { known: certificate('alice', authority), forged: certificate('alice', certificate('other')), none: {} };

async function tlsServer(directives = {}) {
  const dir = folderWith({ 'cert.pem': own.cert, 'key.pem': own.key, 'ca/a.pem': authority.cert });
  const port = await freePort();
  const files = { 'tls-cert-file': 'cert.pem', 'tls-key-file': 'key.pem', 'tls-ca-cert-dir': 'ca' };
  const server = await networkedServer({ dir, 'tls-port': port, ...files, ...directives });
  const target = { host: '127.0.0.1', port, servername: 'localhost', ca: authority.cert };
  const secure = (options = PEERS.known) => clientOn(connect({ ...target, ...options }), 'secureConnect');
  const isServed = (options) =>
    secure(options)
      .then((client) => client.call('PING'))
      .then(
        (reply) => reply === '+PONG\r\n',
        () => false,
      );
  return { ...server, dir, port, secure, isServed };
}

test.each([
  ['yes', ['known']],
  ['optional', ['known', 'none']],
  ['no', ['known', 'forged', 'none']],
])('tls-auth-clients %s serves %j', async (policy, expected) => {
  const { isServed } = await tlsServer({ 'tls-auth-clients': policy });
  const served = [];
  for (const [name, peer] of Object.entries(PEERS)) if (await isServed(peer)) served.push(name);
  expect(served).toEqual(expected);
});

test('versions and ciphers are kept to', async () => {
  const { isServed, secure, run } = await tlsServer({
    'tls-protocols': 'TLSv1.3',
    'tls-ciphersuites': 'TLS_CHACHA20_POLY1305_SHA256',
  });
  const older = { ...PEERS.known, maxVersion: 'TLSv1.2' };
  expect(await isServed(older)).toBe(false);
  expect((await secure()).socket.getCipher().name).toBe('TLS_CHACHA20_POLY1305_SHA256');
  await run('CONFIG SET tls-protocols TLSv1.2 tls-ciphers ECDHE-ECDSA-AES256-GCM-SHA384');
  expect((await secure(older)).socket.getCipher().name).toBe('ECDHE-ECDSA-AES256-GCM-SHA384');
});

test.each([
  [{ 'tls-ca-cert-dir': '' }, 'must hold a certificate'],
  [{ 'tls-key-file': '' }, 'tls-key-file is not set'],
  [{ 'tls-cert-file': 'missing.pem' }, 'missing.pem'],
  [{ 'tls-protocols': 'TLSv1 TLSv1.3' }, 'tls-protocols'],
])('%j stops the start', async (directives, cause) => {
  await expect(tlsServer(directives)).rejects.toThrow(cause);
});

test('CONFIG SET reads a renewed certificate, and keeps the old one if the new is unusable', async () => {
  const { dir, run, secure } = await tlsServer();
  const earlier = await secure();
  const renewed = certificate('localhost', authority);
  const shown = async () => (await secure()).socket.getPeerX509Certificate().toString();
  writeFileSync(join(dir, 'cert.pem'), renewed.cert);
  await expect(run('CONFIG SET tls-cert-file cert.pem')).rejects.toThrow('Unable to update TLS configuration');
  expect(await shown()).toBe(own.cert);
  writeFileSync(join(dir, 'key.pem'), renewed.key);
  await run('CONFIG SET tls-cert-file cert.pem');
  expect(await shown()).toBe(renewed.cert);
  expect(await earlier.call('PING')).toBe('+PONG\r\n');
});

test('large replies reach a half-closed client whole', async () => {
  const { secure, run } = await tlsServer();
  await run(`SET big ${'x'.repeat(MB)}`);
  const client = await secure();
  client.socket.end('GET big\r\n'.repeat(20));
  expect(await countRemainingBytes(client)).toBe(20 * (MB + 12));
});

test('plain text is dropped, and an unfinished handshake does not keep the server from closing', async () => {
  const { dial, port, network } = await tlsServer();
  const [silent, plain] = [await dial({ port }), await dial({ port })];
  await expect(plain.call('PING')).rejects.toThrow('closed');
  await network.close();
  await silent.closed;
});

test.each([
  ['CN', 'alice on +acl', '$5\r\nalice\r\n', 0],
  ['CN', 'alice off +acl', '-NOAUTH', 1],
  ['CN', 'bob on +acl', '-NOAUTH', 1],
  ['off', 'alice on +acl', '-NOAUTH', 0],
])(
  'with tls-auth-clients-user %s and the user `%s`, a certificate logs in or not',
  async (field, user, reply, denied) => {
    const { secure } = await tlsServer({ 'tls-auth-clients-user': field, user, requirepass: 'pw' });
    const client = await secure();
    expect(await client.call('ACL', 'WHOAMI')).toContain(reply);
    await client.call('AUTH', 'pw');
    expect(await client.call('INFO', 'stats')).toContain(`acl_access_denied_tls_cert:${denied}`);
  },
);

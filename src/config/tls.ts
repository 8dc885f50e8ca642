/** The `tls-` options, as Node wants them. */
import { readdirSync, readFileSync, statSync } from '../platform/fs.ts';
import { defaultCiphers, type SecureContextOptions } from '../platform/sockets.ts';
import { toText } from '../util/bytes/slice.ts';
import type { Config } from './config.ts';

const VERSIONS = ['TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3'] as const;
const SSL_OP_NO_TICKET = 0x4000;

/** For the connections that the server accepts, or for those that it opens. Throws if a file is missing. */
export function secureContextOptions(config: Config, role: 'server' | 'client'): SecureContextOptions {
  const { values } = config;
  const prefix = role === 'client' && values['tls-client-cert-file'] !== '' ? 'tls-client' : 'tls';
  const read = (name: `${typeof prefix}-${'cert' | 'key'}-file` | 'tls-dh-params-file'): Buffer => {
    if (values[name] === '') throw new Error(`${name} is not set`);
    return readFileSync(config.userPath(values[name]));
  };
  const checksPeers = role === 'client' || values['tls-auth-clients'] !== 'no';
  return {
    cert: read(`${prefix}-cert-file`),
    key: read(`${prefix}-key-file`),
    passphrase: toText(values[`${prefix}-key-file-pass`]),
    ...(checksPeers && { ca: authorities(config) }),
    ...(values['tls-dh-params-file'] !== '' && { dhparam: read('tls-dh-params-file') }),
    ...versionRange(values['tls-protocols'] || 'TLSv1.2 TLSv1.3'),
    ciphers: cipherList(values['tls-ciphersuites'], values['tls-ciphers']),
    honorCipherOrder: values['tls-prefer-server-ciphers'],
    sessionTimeout: values['tls-session-cache-timeout'],
    secureOptions: values['tls-session-caching'] ? 0 : SSL_OP_NO_TICKET,
  };
}

/** Never empty: given none, Node would trust every public authority. */
function authorities(config: Config): Buffer[] {
  const { 'tls-ca-cert-file': file, 'tls-ca-cert-dir': folder } = config.values;
  const paths = file === '' ? [] : [config.userPath(file)];
  if (folder !== '') {
    const names = readdirSync(config.userPath(folder), 'latin1');
    paths.push(...names.map((name) => config.userPath(folder, name)).filter((path) => statSync(path).isFile()));
  }
  const found = paths.map((path) => readFileSync(path)).filter((pem) => pem.includes('CERTIFICATE-----'));
  if (found.length === 0)
    throw new Error('tls-ca-cert-file or tls-ca-cert-dir must hold a certificate to check peers by');
  return found;
}

function versionRange(list: string): SecureContextOptions {
  const wanted = new Set(list.toLowerCase().split(' '));
  const allowed = VERSIONS.filter((version) => wanted.has(version.toLowerCase()));
  const [minVersion, maxVersion] = [allowed[0], allowed[allowed.length - 1]];
  if (allowed.length !== wanted.size || VERSIONS.indexOf(maxVersion) - VERSIONS.indexOf(minVersion) >= allowed.length) {
    throw new Error(`tls-protocols must be an unbroken run of ${VERSIONS.join(' ')}`);
  }
  return { minVersion, maxVersion };
}

/** Node takes one list for all versions, in which those of TLS 1.3 are known by their prefix. */
function cipherList(modern: string, older: string): string {
  const defaults = defaultCiphers();
  const usual = (isModern: boolean): string =>
    defaults.filter((name) => name.startsWith('TLS_') === isModern).join(':');
  return `${modern || usual(true)}:${older || usual(false)}`;
}

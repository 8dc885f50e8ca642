import { MB } from '../../util/numbers/units.ts';
import { int32, integer, memory, oneOf, port, text, yesNo } from '../kinds.ts';
import { option } from '../option.ts';
import { addresses, memoryOrPercent, outputLimits, permissions } from '../special-kinds.ts';

export const NETWORK = {
  bind: option(addresses, 'Where to listen. * and ::* mean everywhere; a leading - marks an address as optional.'),
  port: option(port(6379), 'The TCP port. 0 turns plain TCP off.'),
  unixsocket: option(text(), 'The path of a Unix socket to listen on as well.', 'immutable'),
  unixsocketperm: option(permissions, "That socket's mode, in octal. 0 leaves it to the umask.", 'immutable'),
  'tcp-backlog': option(int32(511), 'How many connections may wait to be accepted.', 'immutable'),
  'tcp-keepalive': option(int32(300), 'Seconds of silence before the system probes a peer. 0 never probes.'),
  timeout: option(int32(0), 'Closes a client after this many idle seconds. 0 never does.'),
};

export const CLIENT_LIMITS = {
  maxclients: option(integer(10000, 1, 2 ** 32 - 1), 'Connections beyond this many get an error.'),
  'proto-max-bulk-len': option(memory(512 * MB, MB), 'The longest argument, and the longest string.'),
  'client-query-buffer-limit': option(memory(1024 * MB, MB), 'Closes a client with this much sent and not yet run.'),
  'client-output-buffer-limit': option(outputLimits, 'Unread replies: class, hard limit, soft limit, its seconds.'),
  'maxmemory-clients': option(memoryOrPercent, 'Caps all client buffers together: a size, or a % of maxmemory.'),
  'tracking-table-max-keys': option(integer(1000000), 'How many keys CLIENT TRACKING remembers. 0 is no limit.'),
};

const access = oneOf('no', ['no', 'yes', 'local']);

export const SECURITY = {
  'protected-mode': option(yesNo(true), 'While there is no password, refuses clients from other machines.'),
  requirepass: option(text(), "The default user's password.", 'secret'),
  aclfile: option(text(), 'A file of users, for ACL LOAD and ACL SAVE.', 'immutable'),
  'acllog-max-len': option(integer(128), 'How many refusals ACL LOG keeps.'),
  'acl-pubsub-default': option(oneOf('resetchannels', ['allchannels', 'resetchannels']), "A new user's channels."),
  'enable-protected-configs': option(access, 'Who may set dir and dbfilename: no, yes or local.', 'immutable'),
  'enable-debug-command': option(access, 'Who may run DEBUG: no, yes or local.', 'immutable'),
  'enable-module-command': option(access, 'Who may run MODULE LOAD: no, yes or local.', 'immutable'),
  'enable-test-controls': option(access, 'Only in resplica: who may run RESPLICA, likewise.', 'immutable', 'hidden'),
};

export const TLS = {
  'tls-port': option(port(0), 'The port for TLS. 0 turns it off.'),
  'tls-cert-file': option(text(), "The server's certificate chain, in PEM.", 'reloads'),
  'tls-key-file': option(text(), 'Its private key, in PEM.', 'reloads'),
  'tls-key-file-pass': option(text(), "That key's passphrase.", 'secret'),
  'tls-client-cert-file': option(text(), 'Another certificate, for connections that the server opens.', 'reloads'),
  'tls-client-key-file': option(text(), 'Its private key.', 'reloads'),
  'tls-client-key-file-pass': option(text(), "That key's passphrase.", 'secret'),
  'tls-ca-cert-file': option(text(), 'The authorities that vouch for peers, in one file.', 'reloads'),
  'tls-ca-cert-dir': option(text(), 'The same, as a folder of files.', 'reloads'),
  'tls-auth-clients': option(oneOf('yes', ['no', 'yes', 'optional']), 'Whether clients must show a certificate.'),
  'tls-auth-clients-user': option(oneOf('off', ['CN', 'off']), 'CN logs a client in as its certificate names it.'),
  'tls-protocols': option(text(), 'The versions allowed. Empty means "TLSv1.2 TLSv1.3".'),
  'tls-ciphers': option(text(), "OpenSSL's cipher list, up to TLS 1.2."),
  'tls-ciphersuites': option(text(), 'The cipher suites of TLS 1.3.'),
  'tls-prefer-server-ciphers': option(yesNo(false), "Chooses the cipher by the server's order, not the client's."),
  'tls-dh-params-file': option(text(), 'Diffie-Hellman parameters, in PEM.', 'reloads'),
  'tls-session-caching': option(yesNo(true), 'Lets clients resume a session, by ticket.'),
  'tls-session-cache-timeout': option(int32(300), 'For how many seconds.'),
  'tls-replication': option(yesNo(false), 'A replica reaches its primary over TLS.'),
  'tls-cluster': option(yesNo(false), 'MIGRATE reaches its target over TLS.'),
};

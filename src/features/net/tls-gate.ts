import { secureContextOptions } from '../../config/tls.ts';
import type { Engine } from '../../engine/engine.ts';
import { createTlsServer, type Socket, type TLSSocket, type TlsServer } from '../../platform/sockets.ts';

const HANDSHAKE_TIMEOUT_MS = 30_000;

/** What becomes of a client after its handshake. */
type Verdict = 'admit' | 'refuse';

/**
 * Takes plain sockets through the TLS handshake. It listens to nothing itself, so new certificates need only a new
 * gate, while the port stays open and the connected clients stay connected.
 */
export class TlsGate {
  private readonly server: TlsServer;
  /** By their local and remote addresses, which is all that a TLS socket shows of the plain one beneath it. */
  private readonly refused = new Set<string>();

  /** Throws if the settings are not usable. */
  constructor(engine: Engine, connections: Record<Verdict, (socket: TLSSocket) => void>) {
    const policy = engine.settings['tls-auth-clients'];
    this.server = createTlsServer({
      ...secureContextOptions(engine.config, 'server'),
      requestCert: policy !== 'no',
      rejectUnauthorized: policy === 'yes',
      handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
    });
    this.server.on('secureConnection', (socket) => {
      // An optional certificate may be missing, but one that is shown must be good.
      if (policy === 'optional' && !socket.authorized && socket.getPeerX509Certificate() !== undefined)
        socket.destroy();
      else if (this.refused.has(endsOf(socket))) connections.refuse(socket);
      else connections.admit(socket);
    });
    this.server.on('tlsClientError', (error, socket) => {
      engine.log.verbose(`A TLS handshake failed: ${error.message}`);
      socket.destroy();
    });
  }

  enter(socket: Socket, verdict: Verdict): void {
    if (verdict === 'refuse') {
      const ends = endsOf(socket);
      this.refused.add(ends);
      socket.on('close', () => this.refused.delete(ends));
    }
    this.server.emit('connection', socket);
  }
}

function endsOf({ localAddress, remoteAddress, remotePort }: Socket): string {
  return `${localAddress} ${remoteAddress} ${remotePort}`;
}

/** The common name in a client's certificate, if it was verified against a CA. */
export function certifiedName(socket: Socket | TLSSocket): string | undefined {
  const name: unknown =
    'authorized' in socket && socket.authorized ? socket.getPeerCertificate().subject?.CN : undefined;
  return typeof name === 'string' ? name : undefined;
}

export { certifiedName, TlsGate } from './tls-gate.ts';

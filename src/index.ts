export type { Directives } from './config/config.ts';
export type { Argument } from './testing/embedded-client.ts';
export { type EmbeddedServer, type ServerOptions, startServer } from './testing/embedded-server.ts';

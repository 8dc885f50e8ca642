export { EmbeddedClient } from './client.ts';

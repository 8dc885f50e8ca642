// An entry point that is built as CommonJS.
import { EmbeddedServer } from '../../../src/embedded/server.ts';

export default (value) => value instanceof EmbeddedServer;

// A program that leaves its server open, as the node:test runner does until the process is about to exit.
import { startServer } from '../../src/index.ts';

void startServer({ ui: true, emulate: 'upstash' }).then(async (server) => {
  server.unref();
  console.log((await fetch(server.uiUrl)).status);
});

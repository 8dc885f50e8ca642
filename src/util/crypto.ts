import { createRequire } from 'node:module';

const load = createRequire(process.execPath);

/** Loading it takes milliseconds, which a server that never hashes anything should not pay at start-up. */
export function loadCrypto(): typeof import('node:crypto') {
  return load('node:crypto');
}

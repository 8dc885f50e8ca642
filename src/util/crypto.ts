import { createRequire } from 'node:module';

/** Loading it takes milliseconds, which a server that never hashes anything should not pay at start-up. */
export function loadCrypto(): typeof import('node:crypto') {
  return createRequire(process.execPath)('node:crypto');
}

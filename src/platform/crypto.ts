/** Cryptographic digests and secrets. */
import { loadBuiltin } from './builtins.ts';

/** A string is a byte string: one byte for each character. */
export type Bytes = Uint8Array | string;

export function sha1(bytes: Bytes): Buffer {
  return digest('sha1', [bytes]);
}

/** The digest of the pieces joined together. */
export function sha256(pieces: readonly Bytes[]): Buffer {
  return digest('sha256', pieces);
}

/** Unpredictable, whatever the server's seed. */
export function secureRandomBytes(count: number): Buffer {
  return loadBuiltin('node:crypto').randomBytes(count);
}

/** Compares in constant time. The two must be of one length. */
export function timingSafeEqual(a: Uint8Array, b: Uint8Array): boolean {
  return loadBuiltin('node:crypto').timingSafeEqual(a, b);
}

function digest(algorithm: 'sha1' | 'sha256', pieces: readonly Bytes[]): Buffer {
  const hash = loadBuiltin('node:crypto').createHash(algorithm);
  for (const piece of pieces) {
    if (typeof piece === 'string') hash.update(piece, 'latin1');
    else hash.update(piece);
  }
  return hash.digest();
}

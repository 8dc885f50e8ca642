/** A browser's own digests are asynchronous, and a command cannot wait. */
import { sha1 as nobleSha1 } from '@noble/hashes/legacy.js';
import { sha256 as nobleSha256 } from '@noble/hashes/sha2.js';
import type { Bytes } from '../crypto.ts';

export function sha1(bytes: Bytes): Buffer {
  return Buffer.from(nobleSha1(toBytes(bytes)));
}

export function sha256(pieces: readonly Bytes[]): Buffer {
  const hash = nobleSha256.create();
  for (const piece of pieces) hash.update(toBytes(piece));
  return Buffer.from(hash.digest());
}

export function secureRandomBytes(count: number): Buffer {
  return crypto.getRandomValues(Buffer.alloc(count));
}

export function timingSafeEqual(a: Uint8Array, b: Uint8Array): boolean {
  return a.reduce((difference, byte, i) => difference | (byte ^ b[i]), a.length ^ b.length) === 0;
}

function toBytes(bytes: Bytes): Uint8Array {
  return typeof bytes === 'string' ? Buffer.from(bytes, 'latin1') : bytes;
}

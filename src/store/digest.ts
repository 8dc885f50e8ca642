/**
 * Fingerprints of data, as DEBUG DIGEST gives them. They depend on content alone, not on encodings or on the order
 * inside a hash table, and for the core types they equal Redis's, so two servers of either kind can be compared.
 *
 * A fingerprint takes in a piece by XOR with the piece's SHA-1, which does not depend on order. Where order matters,
 * the fingerprint is hashed again after each piece. A deadline counts only by being there.
 */

import { sha1 } from '../platform/crypto.ts';
import { asSlice, type Element } from '../structures/listpack-format.ts';
import { Slice } from '../util/bytes/slice.ts';
import type { Store } from './store.ts';
import type { StoredKey } from './stored-key.ts';
import { TypeCode, typeOf } from './value.ts';

type Piece = Element | string | Digest;

export class Digest {
  private bytes: Buffer = Buffer.alloc(20);

  /** Mixes the piece in, whatever the order (Redis's `xorDigest`). */
  add(piece: Piece): this {
    const bytes = typeof piece === 'string' ? piece : piece instanceof Digest ? piece.bytes : asSlice(piece).view();
    for (const [index, byte] of sha1(bytes).entries()) this.bytes[index] ^= byte;
    return this;
  }

  /** Mixes the piece in so that its position counts (Redis's `mixDigest`). */
  append(piece: Piece): this {
    this.bytes = sha1(this.add(piece).bytes);
    return this;
  }

  toString(): string {
    return this.bytes.toString('hex');
  }
}

export function datasetDigest({ databases }: Store): Digest {
  const digest = new Digest();
  for (const db of databases.filter(({ size }) => size > 0)) {
    digest.append(bigEndian(db.id));
    db.forEach((stored) => void digest.add(valueDigest(stored, new Digest().append(stored.key))));
  }
  return digest;
}

export function valueDigest({ value, deadline }: StoredKey, digest: Digest = new Digest()): Digest {
  if (value instanceof Slice) digest.append(bigEndian(TypeCode.string)).append(value);
  else value.digest(digest.append(bigEndian(typeOf(value).typeCode)));
  return deadline === undefined ? digest : digest.add('!!expire!!');
}

function bigEndian(number: number): Slice {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(number);
  return Slice.of(bytes);
}

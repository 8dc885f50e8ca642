/**
 * Fingerprints of data, as DEBUG DIGEST gives them. They depend on content alone, not on encodings or on the order
 * inside a hash table, and but for Bloom filters they equal Redis's, so two servers of either kind can be compared.
 *
 * A fingerprint takes in a piece by XOR with the piece's SHA-1, which is blind to order. Where order matters, the
 * fingerprint is hashed again after each piece. A deadline counts only by being there.
 */

import { BloomFilter } from '../modules/bloom/bloom-filter.ts';
import { sha1 } from '../platform/crypto.ts';
import { asSlice, type Element } from '../structures/listpack-format.ts';
import { Slice } from '../util/bytes/slice.ts';
import { formatDouble } from '../util/numbers/double.ts';
import type { Store } from './store.ts';
import type { StoredKey } from './stored-key.ts';
import { Hash, NEVER } from './values/hash.ts';
import { List } from './values/list.ts';
import { SetValue } from './values/set.ts';
import { SortedSet } from './values/sorted-set.ts';
import { Stream } from './values/stream.ts';

/** Each at the number that Redis gives the type. */
const TYPES: readonly string[] = ['string', 'list', 'set', 'zset', 'hash', 'module', 'stream'];

type Piece = Element | string | Digest;

export class Digest {
  private bytes: Buffer = Buffer.alloc(20);

  add(piece: Piece): this {
    const bytes = typeof piece === 'string' ? piece : piece instanceof Digest ? piece.bytes : asSlice(piece).view();
    for (const [index, byte] of sha1(bytes).entries()) this.bytes[index] ^= byte;
    return this;
  }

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

export function valueDigest({ value, type, deadline }: StoredKey, digest: Digest = new Digest()): Digest {
  digest.append(bigEndian(TYPES.indexOf(TYPES.includes(type) ? type : 'module')));
  if (value instanceof Slice) digest.append(value);
  else if (value instanceof List) value.forEach((element) => void digest.append(element));
  else if (value instanceof SetValue) value.forEach((member) => void digest.add(member));
  else if (value instanceof SortedSet) {
    value.forEach((member, score) => void digest.add(new Digest().append(member).append(formatDouble(score))));
  } else if (value instanceof Hash) {
    value.forEach((field, content, fieldDeadline) => {
      const pair = new Digest().append(field).append(content);
      digest.add(fieldDeadline === NEVER ? pair : pair.add('!!hexpire!!'));
    });
  } else if (value instanceof Stream) {
    for (const entry of value.log.range()) {
      digest.append(`${entry.id.ms}.${entry.id.seq}`);
      entry.forEachField((field, content) => digest.append(field).append(content));
    }
  } else if (value instanceof BloomFilter) {
    for (const { bits } of value.bloom.layers) digest.append(Slice.of(bits));
  }
  return deadline === undefined ? digest : digest.add('!!expire!!');
}

function bigEndian(number: number): Slice {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(number);
  return Slice.of(bytes);
}

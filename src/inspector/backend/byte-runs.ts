/** The bytes of a listpack, an intset and a key's entry, cut up by what they mean. */
import type { Keyspace } from '../../store/keyspace.ts';
import { STAMP_BITS } from '../../store/usage.ts';
import type { Handle } from '../../structures/arena.ts';
import type { Intset } from '../../structures/intset.ts';
import type { Listpack } from '../../structures/listpack.ts';
import { bodySizeOf, readElement, skipElement } from '../../structures/listpack-format.ts';
import { Slice } from '../../util/bytes/slice.ts';
import type { ByteRun, Drawing, Text } from '../api.ts';
import { clip, counted } from './text.ts';

export const MAX_RUNS = 160;
const SHOWN_BYTES = 20;
const WORD_BYTES = 4;
/** The two lengths, and the keyspace's two words. */
const ENTRY_HEADER_BYTES = 4 * WORD_BYTES;

type Role = ByteRun['parts'][number]['role'];

/** Takes bytes from the front of a slice. */
class Cutter {
  readonly runs: ByteRun[] = [];
  at = 0;

  constructor(readonly bytes: Slice) {}

  cut(label: string, meaning: Text | number, ...parts: (readonly [Role, number])[]): void {
    const take = ([role, length]: readonly [Role, number]): ByteRun['parts'][number] => {
      this.at += length;
      return { role, bytes: clip(this.bytes.sub(this.at - length, this.at), SHOWN_BYTES) };
    };
    const shown = typeof meaning === 'number' ? String(meaning) : meaning;
    this.runs.push({ label, meaning: shown, parts: parts.filter(([, length]) => length > 0).map(take) });
  }

  get drawing(): Drawing {
    return { kind: 'bytes', runs: this.runs, omitted: this.bytes.length - this.at };
  }
}

/** `roles` name the elements, in turn. Inside an entry, a listpack has neither its total length nor its terminator. */
export function listpackBytes(pack: Listpack, roles: readonly string[]): Drawing {
  const cutter = new Cutter(pack.isOnLoan ? pack.inlineBytes() : pack.serialized());
  const { buffer, start } = cutter.bytes;
  if (!pack.isOnLoan) cutter.cut('total bytes', pack.byteLength, ['header', WORD_BYTES]);
  cutter.cut('count', pack.count, ['header', 2]);
  for (let i = 0; i < Math.min(pack.count, MAX_RUNS); i++) {
    const at = start + cutter.at;
    const element = readElement(buffer, at);
    const body = bodySizeOf(buffer, at);
    const isString = element instanceof Slice;
    const tag = isString ? body - element.length : 1;
    const backlen = skipElement(buffer, at) - at - body;
    cutter.cut(
      roles[i % roles.length],
      clip(element, SHOWN_BYTES),
      ['tag', tag],
      ['data', body - tag],
      ['backlen', backlen],
    );
  }
  if (!pack.isOnLoan && pack.count <= MAX_RUNS) cutter.cut('terminator', 'end', ['header', 1]);
  return cutter.drawing;
}

export function intsetBytes(set: Intset): Drawing {
  const cutter = new Cutter(set.isOnLoan ? set.inlineBytes() : set.serialized());
  const width = cutter.bytes.at(0);
  cutter.cut('width', counted(width, 'byte'), ['header', set.isOnLoan ? 1 : WORD_BYTES]);
  if (!set.isOnLoan) cutter.cut('count', set.size, ['header', WORD_BYTES]);
  for (let i = 0; i < Math.min(set.size, MAX_RUNS); i++) cutter.cut(`[${i}]`, String(set.at(i)), ['data', width]);
  return cutter.drawing;
}

export function entryBytes(keyspace: Keyspace, entry: Handle): Drawing {
  const key = keyspace.dict.key(entry);
  const payload = keyspace.dict.payload(entry);
  const cutter = new Cutter(new Slice(key.buffer, key.start - ENTRY_HEADER_BYTES, payload.end));
  const word = ['header', WORD_BYTES] as const;
  cutter.cut('key length', key.length, word);
  cutter.cut('payload length', payload.length, word);
  cutter.cut(`flags, ${STAMP_BITS}-bit usage stamp`, 'for eviction', word);
  cutter.cut('place among deadlines', keyspace.hasDeadline(entry) ? 'expires' : 'none', word);
  cutter.cut('key', clip(key, SHOWN_BYTES), ['data', key.length]);
  if (keyspace.isObject(entry)) {
    const isInline = keyspace.isInline(entry);
    cutter.cut('form', isInline ? 'inline' : 'on the heap', ['tag', 1]);
    cutter.cut('value', isInline ? 'the bytes above' : 'where its object is', ['data', payload.length - 1]);
  } else {
    cutter.cut('value', clip(payload, SHOWN_BYTES), ['data', payload.length]);
  }
  return cutter.drawing;
}

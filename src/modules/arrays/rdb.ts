/**
 * An array in an RDB file: the count; 0, or 1 and the index of the last insertion; then an index, a tag and a value
 * for each element. Redis tags a value by how it holds it in memory. It takes any value as a string, so that is all
 * that is written here.
 */
import { Assembly } from '../../rdb/assembly.ts';
import { check } from '../../rdb/format.ts';
import type { RdbReader } from '../../rdb/reader.ts';
import { SlicedWriter } from '../../rdb/sliced-writer.ts';
import { RdbWriter } from '../../rdb/writer.ts';
import { Slice } from '../../util/bytes/slice.ts';
import type { ArrayValue } from './array-value.ts';
import type { Chunk } from './chunk.ts';
import { END, type Index, plus } from './indexes.ts';
import { floatText } from './numbers.ts';
import type { SparseArray } from './sparse-array.ts';

const Tag = { string: 0, integer: 1, float: 2, shortString: 3 } as const;
const LONGEST_SHORT_STRING = 7;

export function saveArray(writer: RdbWriter, array: SparseArray, cursor: Index): void {
  writer.length(array.count);
  writer.length(cursor === 0 ? 0 : 1);
  if (cursor !== 0) writer.length(plus(cursor, -1));
  if (!(writer instanceof SlicedWriter)) {
    for (const chunk of array.chunks()) writeChunk(writer, chunk);
    return;
  }
  const encode = encoder(writer.compresses);
  const frozen = array.chunks().map((chunk) => chunk.freeze(encode));
  writer.defer(function* (later) {
    for (const encoded of frozen) yield later.raw(Slice.of(encoded()));
  });
}

function encoder(compresses: boolean): (chunk: Chunk) => Buffer {
  const pieces: Buffer[] = [];
  const writer = new RdbWriter((piece) => pieces.push(piece), compresses);
  return (chunk) => {
    writeChunk(writer, chunk);
    writer.flush();
    return Buffer.concat(pieces.splice(0));
  };
}

function writeChunk(writer: RdbWriter, chunk: Chunk): void {
  chunk.forEach((index, element) => {
    writer.length(index);
    writer.length(Tag.string);
    writer.string(element);
  });
}

export function beginArray(reader: RdbReader, create: () => ArrayValue): Assembly {
  const count = reader.length();
  check(count > 0, 'an array has no elements');
  const hasInserted = reader.length();
  check(hasInserted <= 1, 'an array has a malformed cursor');
  const lastInserted = hasInserted === 1 ? reader.uint64() : END;
  const array = create();
  array.seek(lastInserted === END ? 0 : plus(lastInserted, 1));
  return new Assembly(array, count, (input) => {
    const index = input.uint64();
    check(index < END, 'an array has an index that is out of range');
    array.set(index, readElement(input));
  });
}

function readElement(reader: RdbReader): Slice {
  const tag = reader.length();
  if (tag === Tag.integer) return Slice.from(reader.int64());
  if (tag === Tag.float) return Slice.from(floatText(reader.double()));
  check(tag === Tag.string || tag === Tag.shortString, 'an array has an element of an unknown kind');
  const element = reader.string();
  check(tag === Tag.string || element.length <= LONGEST_SHORT_STRING, 'an array has a short string that is too long');
  return element;
}

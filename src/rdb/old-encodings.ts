/** The packed forms that came before the listpack. They are only read, and their elements are borrowed. */
import type { Element } from '../structures/listpack-format.ts';
import type { Slice } from '../util/bytes/slice.ts';
import { check } from './format.ts';
import { OUT_OF_INPUT, RdbReader } from './reader.ts';

const END = 0xff;
/** In place of a one-byte length: four bytes follow. */
const LONG_LENGTH = 0xfe;

const ZIPLIST_HEADER_BYTES = 10;
const ZIPLIST_UNKNOWN_COUNT = 0xffff;
const ZIPLIST_INTEGER_WIDTHS: Readonly<Record<number, number>> = { 254: 1, 192: 2, 240: 3, 208: 4 };
const ZIPLIST_INT64 = 0xe0;
/** The tags of the integers 0 to 12, which need no further byte. */
const ZIPLIST_ZERO = 0xf1;
const ZIPLIST_TWELVE = 0xfd;

/**
 *     | total bytes: u32 | offset of the last entry: u32 | count: u16 | entry ... | 0xff |
 *
 * An entry is the size of the entry before it, a tag, and its data.
 */
export function ziplistElements(bytes: Slice): Element[] {
  const fault = 'a ziplist is malformed';
  return walk(bytes, fault, (reader, elements) => {
    const totalBytes = reader.int32();
    const tailOffset = reader.int32();
    const count = reader.byte() | (reader.byte() << 8);
    let last = bytes.start + ZIPLIST_HEADER_BYTES;
    for (let first = reader.byte(); first !== END; first = reader.byte()) {
      const start = reader.position - 1;
      check(wideLength(reader, first) === start - last, fault);
      elements.push(ziplistEntry(reader, fault));
      last = start;
    }
    check(totalBytes === bytes.length && tailOffset === last - bytes.start, fault);
    check(count === elements.length || count === ZIPLIST_UNKNOWN_COUNT, fault);
  });
}

/** `| count | length field length spare-count value spare ... | 0xff |` */
export function zipmapElements(bytes: Slice): Element[] {
  const fault = 'a zipmap is malformed';
  return walk(bytes, fault, (reader, elements) => {
    const count = reader.byte();
    for (let first = reader.byte(); first !== END; first = reader.byte()) {
      elements.push(reader.raw(wideLength(reader, first)));
      const valueLength = wideLength(reader, reader.byte());
      const spare = reader.byte();
      elements.push(reader.raw(valueLength));
      reader.raw(spare);
    }
    check(count >= LONG_LENGTH || count * 2 === elements.length, fault);
  });
}

/** The bytes are all here, so running out of them is damage, as is having some left. */
function walk(bytes: Slice, fault: string, read: (reader: RdbReader, elements: Element[]) => void): Element[] {
  const reader = new RdbReader(bytes);
  const elements: Element[] = [];
  try {
    read(reader, elements);
  } catch (error) {
    check(error !== OUT_OF_INPUT, fault);
    throw error;
  }
  check(reader.remaining === 0, fault);
  return elements;
}

function wideLength(reader: RdbReader, first: number): number {
  return first < LONG_LENGTH ? first : reader.int32() >>> 0;
}

function ziplistEntry(reader: RdbReader, fault: string): Element {
  const tag = reader.byte();
  if (tag < 0x40) return reader.raw(tag);
  if (tag < 0x80) return reader.raw(((tag & 0x3f) << 8) | reader.byte());
  if (tag < 0xc0) return reader.raw(reader.raw(4).view().readUInt32BE());
  if (tag >= ZIPLIST_ZERO && tag <= ZIPLIST_TWELVE) return tag - ZIPLIST_ZERO;
  if (tag === ZIPLIST_INT64) return reader.int64();
  const width = ZIPLIST_INTEGER_WIDTHS[tag];
  check(width !== undefined, fault);
  return reader.raw(width).view().readIntLE(0, width);
}

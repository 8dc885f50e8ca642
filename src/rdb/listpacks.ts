/**
 * Listpacks that come from outside. The structures trust their bytes, so every one is walked and checked here first.
 *
 * Servers disagree on one detail. When an element's size is just what its back length can hold (16,383 in two bytes,
 * 2,097,151 in three), Redis 7.2 adds a leading zero byte, and Redis 8.8 and Valkey do not. Both forms are read.
 */

import {
  type Element,
  encodedSize,
  HEADER_BYTES,
  hasRepeats,
  packed,
  readElement,
  TERMINATOR,
  UNKNOWN_COUNT,
  writeElement,
} from '../structures/listpack-format.ts';
import { Slice, type WideBytes, widen } from '../util/bytes/slice.ts';
import { parseInt64At } from '../util/numbers/int64.ts';
import { check } from './format.ts';

const MALFORMED = 'a listpack is malformed';
const NINE = 0x39;
const SHORT_STRING = 0x80;
const LONG_STRING = 0xf0;
/** The sizes of the integers whose tags follow that one, tag included. */
const INTEGER_SIZES: readonly number[] = [3, 4, 5, 9];

/** No shorter listpack can hold an element that the servers disagree on. */
export const DISPUTED_BYTES: number = 2 ** 14;

/** What `Listpack` is built from. */
export interface CheckedListpack {
  readonly bytes: Slice;
  readonly count: number;
}

/** Checks the listpack and returns its elements, which are borrowed from it. */
export function listpackElements(listpack: Slice): Element[] {
  const { buffer, start, end } = listpack;
  checkFrame(listpack);
  const elements: Element[] = [];
  for (let at = start + HEADER_BYTES; at < end - 1; ) {
    const next = skipChecked(buffer, at, end);
    elements.push(readElement(buffer, at));
    at = next;
  }
  check(isDeclared(listpack, elements.length), MALFORMED);
  return elements;
}

/** Checks the listpack. If any element is not in the form that this server would give it, it is packed afresh. */
export function checkedListpack(bytes: Slice): CheckedListpack {
  const count = countIfCanonical(bytes);
  return count === undefined ? pack(listpackElements(bytes)) : { bytes, count };
}

/** As `checkedListpack`. The elements must also come in whole groups of `stride`, of which no two start alike. */
export function checkedEntries(bytes: Slice, stride: number, fault: string): CheckedListpack {
  const listpack = checkedListpack(bytes);
  check(listpack.count % stride === 0, 'a packed value ends in the middle of an entry');
  check(!hasRepeats(listpack.bytes.sub(HEADER_BYTES, listpack.bytes.length - 1), listpack.count, stride), fault);
  return listpack;
}

/** The count of elements, if it is the declared one and each is in the form that this server would give it. */
function countIfCanonical(listpack: Slice): number | undefined {
  const { buffer, start, end } = listpack;
  checkFrame(listpack);
  let count = 0;
  let at = start + HEADER_BYTES;
  for (; at < end - 1; count++) {
    // Most elements are short strings, and the first byte of most shows that they spell no integer.
    const size = buffer[at] - SHORT_STRING + 1;
    const isShort = size >= 2 && size <= 64 && at + size < end && buffer[at + size] === size;
    if (isShort && (buffer[at + 1] > NINE || parseInt64At(buffer, at + 1, at + size) === undefined)) {
      at += size + 1;
    } else {
      const next = skipChecked(buffer, at, end);
      const element = readElement(buffer, at);
      if (packed(element) !== element || encodedSize(element) !== next - at) return undefined;
      at = next;
    }
  }
  return at === end - 1 && isDeclared(listpack, count) ? count : undefined;
}

/** Where the next element starts. */
function skipChecked(buffer: WideBytes, at: number, end: number): number {
  const size = sizeAt(buffer, at, end - 1);
  const next = skipBackLength(buffer, at + size, size);
  check(next < end, MALFORMED);
  return next;
}

function isDeclared({ buffer, start }: Slice, count: number): boolean {
  const declared = buffer.wide.getUint16(start + 4, true);
  return declared === count || declared === UNKNOWN_COUNT;
}

function checkFrame({ buffer, start, end, length }: Slice): void {
  check(
    length > HEADER_BYTES && buffer.wide.getUint32(start, true) === length && buffer[end - 1] === TERMINATOR,
    MALFORMED,
  );
}

export function pack(elements: readonly Element[]): CheckedListpack {
  const stored = elements.map(packed);
  const buffer = widen(Buffer.allocUnsafe(packedSize(stored)));
  buffer.writeUInt32LE(buffer.length, 0);
  buffer.writeUInt16LE(Math.min(stored.length, UNKNOWN_COUNT), 4);
  let at = HEADER_BYTES;
  for (const element of stored) at = writeElement(buffer, at, element);
  buffer[at] = TERMINATOR;
  return { bytes: Slice.of(buffer), count: stored.length };
}

/** Whether every server reads these bytes alike. If not, the writer spells the elements out instead. */
export function isPortable(listpack: Slice): boolean {
  const isDisputed = (element: Element): boolean => element instanceof Slice && fillsItsDigits(element.length + 5);
  return listpack.length < DISPUTED_BYTES || !listpackElements(listpack).some(isDisputed);
}

function packedSize(elements: readonly Element[]): number {
  let size = HEADER_BYTES + 1;
  for (const element of elements) size += encodedSize(element);
  return size;
}

/** The size of the tag and its data, which must end before `end`. */
function sizeAt(buffer: WideBytes, at: number, end: number): number {
  const tag = buffer[at];
  let size: number | undefined;
  if (tag < 0x80) size = 1;
  else if (tag < 0xc0) size = 1 + (tag & 0x3f);
  else if (tag < 0xe0) size = 2;
  else if (tag < LONG_STRING) size = 2 + (((tag & 0x0f) << 8) | buffer[at + 1]);
  else if (tag > LONG_STRING) size = INTEGER_SIZES[tag - LONG_STRING - 1];
  else if (at + 5 < end) size = 5 + buffer.readUInt32LE(at + 1);
  check(size !== undefined && at + size < end, MALFORMED);
  return size;
}

/** Checks that the back length at `at` spells `size`, and returns where it ends. */
function skipBackLength(buffer: WideBytes, at: number, size: number): number {
  const digits = size < 128 ? 1 : Math.ceil((32 - Math.clz32(size)) / 7) + +(buffer[at] === 0 && fillsItsDigits(size));
  for (let i = 0; i < digits; i++) {
    check(buffer[at + i] === (((size >>> (7 * (digits - 1 - i))) & 0x7f) | (i === 0 ? 0 : 0x80)), MALFORMED);
  }
  return at + digits;
}

function fillsItsDigits(size: number): boolean {
  return size === 2 ** 14 - 1 || size === 2 ** 21 - 1 || size === 2 ** 28 - 1;
}

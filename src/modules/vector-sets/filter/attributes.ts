/**
 * Finds one top-level field in an element's attributes. A filtered search does so for hundreds of elements, so it
 * skips over the text up to the field and parses nothing else. Like Redis, it therefore overlooks faults further on.
 */
import { replaceEach } from '../../../util/bytes/text.ts';
import { Cursor } from './cursor.ts';
import type { FilterValue } from './values.ts';

const NUMBER = /[-+\d][-+.\deE]*/y;
const LITERAL = /(?:true|false|null)(?![^ \t-\r,\]}])/y;
const ANY_SCALAR = /true|false|null|[-+.\deE]+/y;
const LITERALS: Readonly<Record<string, FilterValue>> = { true: 1, false: 0, null: null };
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };
const MAX_DEPTH = 128;
const MAX_ITEMS = 2 ** 24;

/** Undefined if the field is missing, malformed, or has an object in it. */
export function fieldOf(json: string, name: string): FilterValue | undefined {
  const cursor = new Cursor(json);
  if (!cursor.accept('{')) return undefined;
  do {
    const key = cursor.peek() === '"' ? cursor.quoted() : undefined;
    if (key === undefined || !cursor.accept(':')) return undefined;
    if (key === name) return readValue(cursor, 0);
  } while (skipValue(cursor) && cursor.accept(','));
  return undefined;
}

function readValue(cursor: Cursor, depth: number): FilterValue | undefined {
  const first = cursor.peek();
  if (first === '"') {
    const text = cursor.quoted();
    return text?.includes('\\') ? replaceEach(text, /\\(.)/gs, (_, letter) => ESCAPES[letter] ?? letter) : text;
  }
  if (first !== '[') return first >= 'a' ? LITERALS[cursor.take(LITERAL)] : cursor.number(NUMBER);
  cursor.at++;
  const items: FilterValue[] = [];
  if (cursor.accept(']')) return items;
  do {
    const item = depth < MAX_DEPTH && items.length < MAX_ITEMS ? readValue(cursor, depth + 1) : undefined;
    if (item === undefined) return undefined;
    items.push(item);
  } while (cursor.accept(','));
  return cursor.accept(']') ? items : undefined;
}

function skipValue(cursor: Cursor): boolean {
  const opener = cursor.peek();
  if (opener === '"') return cursor.quoted() !== undefined;
  if (opener !== '[' && opener !== '{') return cursor.take(ANY_SCALAR) !== '';
  const closer = opener === '[' ? ']' : '}';
  let depth = 0;
  for (let next: string = opener; next !== ''; next = cursor.peek()) {
    if (next === '"') cursor.quoted();
    else cursor.at++;
    if (next === opener) depth++;
    else if (next === closer && --depth === 0) return true;
  }
  return false;
}

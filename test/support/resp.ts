// RESP for tests, written apart from the server's so that each checks the other. All text is in byte strings.
import { quote } from '../../src/util/bytes/split-words.ts';

const AGGREGATES = { '*': 1, '~': 1, '>': 1, '%': 2, '|': 2 };

export function encodeRequest(words) {
  return `*${words.length}\r\n${words.map((word) => `$${String(word).length}\r\n${word}\r\n`).join('')}`;
}

/** `{ type, raw }` with `items` for an aggregate and `text` otherwise (null for a null). Undefined if incomplete. */
export function parseFrame(input, start = 0) {
  const lineEnd = input.indexOf('\r\n', start);
  if (lineEnd === -1) return undefined;
  const type = input[start];
  const line = input.slice(start + 1, lineEnd);
  let end = lineEnd + 2;
  const frame = { type };
  if (type === '_' || ('$*'.includes(type) && line === '-1')) {
    frame.text = null;
  } else if (type === '$' || type === '=') {
    frame.text = input.slice(end, end + Number(line));
    end += Number(line) + 2;
    if (end > input.length) return undefined;
  } else if (type in AGGREGATES) {
    frame.items = [];
    for (let left = Number(line) * AGGREGATES[type]; left > 0; left--) {
      const item = parseFrame(input, end);
      if (item === undefined) return undefined;
      frame.items.push(item);
      end += item.raw.length;
    }
  } else {
    frame.text = line;
  }
  frame.raw = input.slice(start, end);
  return frame;
}

/** A frame on one line, every type told apart: `+OK`, `:1`, `"text"`, `$nil`, `*[:1 "a"]`. */
export function showFrame({ type, text, items }) {
  if (items !== undefined) return `${type}[${items.map(showFrame).join(' ')}]`;
  if (text === null) return `${type}nil`;
  if (type === '$') return quote(text);
  return type + (/^[ -~]*$/.test(text) ? text : quote(text));
}

export function showCommand(words) {
  return words.map((word) => (/^[!#-&(-~]+$/.test(word) ? word : quote(word))).join(' ');
}

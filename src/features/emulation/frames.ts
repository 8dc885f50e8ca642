/** Edits a reply that a command has just written, in either protocol, and leaves what it does not touch byte for byte. */
import type { Reply } from '../../protocol/reply.ts';
import { Slice } from '../../util/bytes/slice.ts';

export interface Frame {
  /** RESP's first byte. */
  readonly type: string;
  /** As a byte string. Empty for an aggregate. */
  readonly text: string;
  /** Of an aggregate. A map's names and values alternate. */
  readonly items?: readonly Frame[];
}

const AGGREGATES = '*%~';
const COUNTED = '$=';
/** RESP2 spells its nulls as a string or an array of length -1. Such a frame's type is that whole line. */
const NULLS: readonly string[] = ['$-1', '*-1'];

/** Replaces the one frame that `reply` holds from `start` on. */
export function editReply(reply: Reply, start: number, edit: (frame: Frame) => Frame): void {
  const frame = parse(reply.buffer.toString('latin1', start, reply.length));
  reply.length = start;
  reply.raw(Slice.from(encode(edit(frame))));
}

export function withItems(frame: Frame, edit: (items: readonly Frame[]) => readonly Frame[]): Frame {
  return frame.items === undefined ? frame : { ...frame, items: edit(frame.items) };
}

/** For a map, which in RESP2 is a flat array. `edit` gives the field's new value, or undefined to drop it. */
export function withFields(map: Frame, edit: (name: string, value: Frame) => Frame | undefined): Frame {
  return withItems(map, (items) =>
    items.flatMap((name, i) => {
      const value = i % 2 === 0 ? edit(name.text, items[i + 1]) : undefined;
      return value === undefined ? [] : [name, value];
    }),
  );
}

export function withText(frame: Frame, edit: (text: string) => string): Frame {
  return COUNTED.includes(frame.type) ? { ...frame, text: edit(frame.text) } : frame;
}

function parse(bytes: string): Frame {
  let at = 0;
  const next = (): Frame => {
    const type = bytes[at];
    const end = bytes.indexOf('\r\n', at);
    const line = bytes.slice(at + 1, end);
    at = end + 2;
    if (NULLS.includes(type + line)) return { type: type + line, text: '' };
    const size = Number(line);
    if (AGGREGATES.includes(type))
      return { type, text: '', items: Array.from({ length: type === '%' ? size * 2 : size }, next) };
    if (!COUNTED.includes(type)) return { type, text: line };
    at += size + 2;
    return { type, text: bytes.slice(end + 2, at - 2) };
  };
  return next();
}

function encode({ type, text, items }: Frame): string {
  if (items !== undefined) return `${type}${items.length / (type === '%' ? 2 : 1)}\r\n${items.map(encode).join('')}`;
  if (COUNTED.includes(type)) return `${type}${text.length}\r\n${text}\r\n`;
  return `${type}${text}\r\n`;
}

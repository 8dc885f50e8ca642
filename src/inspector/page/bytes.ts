/** Between byte strings and what people read and type. Whatever is not plainly visible UTF-8 is written as `\xNN`. */

export interface Piece {
  readonly text: string;
  readonly isEscape: boolean;
}

const PRINTABLE_ASCII = /^[ -~]*$/;
/** What has the shape of one UTF-8 character, or else one byte. */
const CHARACTER = /[ -~]+|[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|./gs;
/** Controls, and characters that take no room or reorder their neighbours. Bad UTF-8 decodes to U+FFFD. */
const INVISIBLE = /[\p{C}\p{Zl}\p{Zp}\ufffd]/u;
const NAMED: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export function toBytes(text: string): string {
  return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join('');
}

export function hex(bytes: string, before = ''): string[] {
  return Array.from(bytes, (byte) => before + byte.charCodeAt(0).toString(16).padStart(2, '0'));
}

/** With `keepsLines`, line feeds and tabs stay as they are. */
export function piecesOf(bytes: string, keepsLines = false): Piece[] {
  if (PRINTABLE_ASCII.test(bytes)) return [{ text: bytes, isEscape: false }];
  const pieces: Piece[] = [];
  for (const [found] of bytes.matchAll(CHARACTER)) {
    const character = decoder.decode(Uint8Array.from(found, (byte) => byte.charCodeAt(0)));
    const isEscape = INVISIBLE.test(character) && !(keepsLines && '\n\t'.includes(character));
    const text = isEscape ? (NAMED[found] ?? hex(found, '\\x').join('')) : character;
    const before = pieces.at(-1)?.isEscape === isEscape ? pieces.pop()?.text : '';
    pieces.push({ text: before + text, isEscape });
  }
  return pieces;
}

export function readable(bytes: string): string {
  return piecesOf(bytes)
    .map(({ text }) => text)
    .join('');
}

/** Text to edit. If the bytes need escapes, their backslashes are doubled too, so that nothing is lost on the way back. */
export function toDraft(bytes: string, keepsLines: boolean): { text: string; hasEscapes: boolean } {
  const pieces = piecesOf(bytes, keepsLines);
  const hasEscapes = pieces.some(({ isEscape }) => isEscape);
  const texts = pieces.map(({ text, isEscape }) => (hasEscapes && !isEscape ? text.replaceAll('\\', '\\\\') : text));
  return { text: texts.join(''), hasEscapes };
}

export function fromDraft(text: string, hasEscapes: boolean): string {
  if (!hasEscapes) return toBytes(text);
  return toBytes(text).replace(/\\(?:x([\da-fA-F]{2})|[\\nrt])/g, (whole, digits?: string) => {
    if (digits !== undefined) return String.fromCharCode(Number.parseInt(digits, 16));
    return Object.keys(NAMED).find((character) => NAMED[character] === whole) ?? '\\';
  });
}

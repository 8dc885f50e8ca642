/** The bounds on what is sent to the page, so that looking at a huge value costs no more than looking at a small one. */
import type { StoredKey } from '../../store/stored-key.ts';
import { asSlice, type Element } from '../../structures/listpack-format.ts';
import type { KeySummary, Text } from '../api.ts';

export const PAGE_ROWS = 100;
export const MAX_TEXT_BYTES = 4096;

export function clip(element: Element | string, limit = MAX_TEXT_BYTES): Text {
  if (typeof element === 'string')
    return element.length <= limit ? element : { start: element.slice(0, limit), length: element.length };
  const bytes = asSlice(element);
  return bytes.length <= limit ? bytes.toString() : { start: bytes.sub(0, limit).toString(), length: bytes.length };
}

export function counted(count: number | string, noun: string, plural = `${noun}s`): string {
  return `${Number(count).toLocaleString('en')} ${Number(count) === 1 ? noun : plural}`;
}

export function summarize({ key, type, encoding, memoryUsage, deadline }: StoredKey): KeySummary {
  return {
    key: clip(key),
    type,
    encoding,
    bytes: memoryUsage,
    deadline: deadline === undefined ? null : Number(deadline),
  };
}

import type { Slice } from '../../util/bytes/slice.ts';
import { ReplyError } from '../../util/reply-error.ts';

/** CLIENT LIST separates its fields by spaces and its clients by lines, so a label may hold neither. */
export function label(word: Slice, what: string): string {
  const text = word.toString();
  if (/[^!-~]/.test(text)) throw new ReplyError(`ERR ${what} cannot contain spaces, newlines or special characters.`);
  return text;
}

export function clientName(word: Slice): string {
  return label(word, 'Client names');
}

/**
 * The list of an AOF's files, one to a line:
 *
 *     file appendonly.aof.2.base.rdb seq 2 type b
 *     file appendonly.aof.5.incr.aof seq 5 type i
 *
 * Fields that are not known, such as Redis 8's `startoffset`, are passed over.
 */
import { toByteString, toText } from '../util/slice.ts';
import { quote, splitWords } from '../util/split-words.ts';
import { Damage } from './damage.ts';

/** A base holds the whole dataset, an increment the commands since. History is what a rewrite has yet to remove. */
export const PartType = { base: 'b', increment: 'i', history: 'h' } as const;

export interface Part {
  readonly name: string;
  readonly sequence: number;
  readonly type: string;
}

/** Takes a byte string. Throws Damage. */
export function parseManifest(text: string): Part[] {
  const parts: Part[] = [];
  let offset = 0;
  const fail = (cause: string): never => {
    throw new Damage(cause, offset);
  };
  for (const line of text.match(/[^\n]*\n|[^\n]+/g) ?? []) {
    if (!line.endsWith('\n')) fail('the last line is cut short');
    if (!line.startsWith('#')) {
      const part = parseLine(line) ?? fail('a line is not of the form "file <name> seq <number> type <b|i|h>"');
      const previous = parts.findLast(({ type }) => type === part.type);
      if (/[/\\]/.test(part.name)) fail('a file is named by a path');
      if (part.type === PartType.base && previous !== undefined) fail('there are two base files');
      if (part.type === PartType.increment && part.sequence <= (previous?.sequence ?? 0))
        fail('increments are out of order');
      parts.push(part);
    }
    offset += line.length;
  }
  return parts.length > 0 ? parts : fail('it lists no files');
}

export function formatManifest(parts: readonly Part[]): string {
  const lines = parts.map(({ name, sequence, type }) => {
    const bytes = toByteString(name);
    return `file ${/[^!-~]|["'\\]/.test(bytes) ? quote(bytes) : bytes} seq ${sequence} type ${type}\n`;
  });
  return lines.join('');
}

function parseLine(line: string): Part | undefined {
  const words = splitWords(line) ?? [];
  const fields = new Map<string, string>();
  for (let i = 0; i + 1 < words.length; i += 2) fields.set(words[i].toLowerCase(), words[i + 1]);
  const [name = '', sequence = '', type = ''] = ['file', 'seq', 'type'].map((field) => fields.get(field));
  const isValid = words.length % 2 === 0 && name !== '' && /^[1-9]\d{0,14}$/.test(sequence) && /^[bih]$/.test(type);
  return isValid ? { name: toText(name), sequence: Number(sequence), type } : undefined;
}
